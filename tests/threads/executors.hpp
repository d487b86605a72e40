#pragma once

#include <muster/muster.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

namespace test {

/// Runs the jobs in a random order on threads of their own, and delays some.
class ShufflingExecutor final : public muster::Executor {
public:
  [[nodiscard]] unsigned concurrency() const override { return 3; }

  void run(std::size_t count, const Jobs& jobs) override {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::minstd_rand(++runs));
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t at = next++; at < count; at = next++) {
        if ((at + order[0]) % 5 == 0) {
          std::this_thread::sleep_for(std::chrono::microseconds(20));
        }
        jobs(order[at]);
      }
    };
    const std::jthread first(work);
    const std::jthread second(work);
  }

  std::atomic<unsigned> runs = 0;
};

/// Passes only if that many threads are inside it at once.
class Rendezvous {
public:
  explicit Rendezvous(int count) : missing_(count) {}

  bool meet() {
    --missing_;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (missing_ > 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
    return missing_ <= 0;
  }

private:
  std::atomic<int> missing_;
};

} // namespace test
