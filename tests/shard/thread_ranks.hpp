#pragma once

// Threads that stand for the ranks of an MPI program.

#include "shard/domain.hpp"

#include <barrier>
#include <thread>

namespace test {

using namespace muster;

class Meeting {
public:
  explicit Meeting(std::size_t ranks)
      : offers(ranks), barrier(static_cast<std::ptrdiff_t>(ranks)) {}

  std::vector<const void*> offers;
  std::barrier<> barrier;
};

/// One rank of a test.
struct Rank {
  class Link final : public detail::Ranks {
  public:
    explicit Link(const Rank& self) : Ranks(self.number, self.count), self_(self) {
      own_numbers_.reserve(1 << 16); // Like those of MPI, its calls take no memory.
    }

    void add_up(std::span<std::uint64_t> numbers) override { fold(numbers, std::plus()); }
    bool take_least(std::span<std::int64_t> numbers, Patience /*patience*/) override {
      fold(numbers, [](std::int64_t one, std::int64_t other) { return std::min(one, other); });
      return true;
    }
    void swap_numbers(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) override {
      meet(out, [&](std::size_t other, auto theirs) { in[other] = theirs[rank]; });
    }
    void swap_messages(std::span<const detail::Bytes> out, std::span<detail::Bytes> in) override {
      meet(out, [&](std::size_t other, auto theirs) {
        other != rank ? void(in[other] = theirs[rank]) : void();
      });
    }
    [[nodiscard]] std::chrono::nanoseconds now() const override { return self_.clock; }

  private:
    template <class Offer, class Take> void meet(const Offer& own, const Take& take) {
      Meeting& meeting = *self_.meeting;
      meeting.offers[rank] = &own;
      meeting.barrier.arrive_and_wait();
      for (std::size_t other = 0; other < count; ++other) {
        take(other, *static_cast<const Offer*>(meeting.offers[other]));
      }
      meeting.barrier.arrive_and_wait();
    }
    template <class T, class Combine> void fold(std::span<T> numbers, const Combine& combine) {
      own_numbers_.assign(numbers.begin(), numbers.end());
      meet(own_numbers_, [&](std::size_t other, const std::vector<std::uint64_t>& theirs) {
        for (std::size_t at = 0; other != rank && at < numbers.size(); ++at) {
          numbers[at] = combine(numbers[at], static_cast<T>(theirs.at(at)));
        }
      });
    }

    const Rank& self_;
    std::vector<std::uint64_t> own_numbers_;
  };

  [[nodiscard]] shard::Domain split(World& world, const shard::DomainOptions& options) const {
    return detail::DomainAccess::make(world, std::make_unique<Link>(*this), options);
  }

  std::size_t number;
  std::size_t count;
  Meeting* meeting;
  std::chrono::nanoseconds clock{}; ///< It moves only when the test moves it.
};

/// Returns what `program(Rank&)` returns on each.
template <class Program> auto on_ranks(std::size_t count, const Program& program) {
  Meeting meeting(count);
  std::vector<std::invoke_result_t<Program, Rank&>> results(count);
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t number = 0; number < count; ++number) {
      threads.emplace_back([&, number] {
        Rank rank{number, count, &meeting};
        results[number] = program(rank);
      });
    }
  }
  return results;
}

} // namespace test
