#pragma once

#include "snapshot/format.hpp"

#include <muster/shard.hpp>

#include <chrono>

namespace muster::detail {

/// The few operations among ranks that the module needs. All ranks call them in the same order.
/// They combine whole numbers only, as MPI lets a sum of floats depend on how the ranks are placed.
/// None takes memory, unless it is given a patience: the others would wait for a rank that threw.
class Ranks {
public:
  using Patience = std::optional<std::chrono::seconds>;

  Ranks(std::size_t own, std::size_t all) noexcept : rank(own), count(all) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  /// Each number becomes its sum over all ranks, modulo 2^64.
  virtual void add_up(std::span<std::uint64_t> numbers) = 0;
  /// Each becomes its least. It returns false if the patience ran out. The other ranks still get
  /// this one's numbers then, and no call may follow.
  virtual bool take_least(std::span<std::int64_t> numbers, Patience patience) = 0;
  /// Number `r` of `out` goes to rank `r`, and that of `in` comes from it.
  virtual void swap_numbers(std::span<const std::uint64_t> out, std::span<std::uint64_t> in) = 0;
  /// The same for the messages of other ranks. Each of `in` has its size already.
  virtual void swap_messages(std::span<const Bytes> out, std::span<Bytes> in) = 0;
  /// The clock by which load is measured.
  [[nodiscard]] virtual std::chrono::nanoseconds now() const {
    return std::chrono::steady_clock::now().time_since_epoch();
  }

  const std::size_t rank;
  const std::size_t count;
};

/// MPI counts the elements of a message in an int, so a longer one travels in pieces.
inline constexpr std::size_t largest_piece = std::size_t{1} << 30;

/// With MPI_COMM_NULL, one rank that calls no MPI. Error: bad_argument.
std::unique_ptr<Ranks> ranks_of(MPI_Comm communicator, std::size_t piece = largest_piece);

/// How long a rank that has failed, or ends its Domain, waits to tell the others.
inline constexpr std::chrono::seconds patience_after_failure{5};

} // namespace muster::detail
