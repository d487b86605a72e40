#pragma once

#include <muster/base/hide_macros.hpp>

// What the systems of a model need if it is to run on many machines. It needs no MPI, so the same
// source runs in a world that is whole. <muster/shard.hpp> does the splitting.

#include <muster/muster.hpp>
#include <muster/random.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <limits>
#include <vector>

namespace muster {

namespace detail {
struct TotalAccess;
} // namespace detail

namespace shard {

/// A component that names an entity on every rank. Number the first ones, as in `Id{7}`, and get
/// the others from `child`. With 128 bits, those are as good as certain to differ.
struct Id {
  static constexpr Traits traits{.name = "muster.Id", .cloned = false};

  /// The Id of the `number`th entity that this one causes in a tick.
  [[nodiscard]] MUSTER_INLINE constexpr Id child(std::uint64_t tick,
                                                 std::uint64_t number = 0) const noexcept {
    return {Random(high, low, tick, number)(), Random(low, ~high, number, ~tick)()};
  }

  friend constexpr auto operator<=>(const Id&, const Id&) noexcept = default;

  std::uint64_t low = 0; ///< Give this to Random as the identity.
  std::uint64_t high = 0;
};

/// An event for one entity, wherever it lives. Send it with a `Writer<Letter<E>>`.
template <detail::Storable E>
  requires std::is_trivially_copyable_v<E>
struct Letter {
  Id to;
  Id from;
  E event;
};

/// A component that has the letters which the last exchange brought to its entity. They are in
/// the order of `from`, and then of their values.
template <detail::Storable E> struct Inbox {
  static constexpr Traits traits{.storage = Storage::sparse};

  std::vector<Letter<E>> letters;
};

/// Adds numbers up without rounding, so their order does not matter.
class Total {
public:
  void add(double value) noexcept;

  /// The true sum, rounded once.
  [[nodiscard]] double sum() const noexcept;
  [[nodiscard]] std::uint64_t count() const noexcept { return tallies_[all]; }
  /// These two pass over NaN. With no value they are infinite.
  [[nodiscard]] double least() const noexcept { return least_; }
  [[nodiscard]] double greatest() const noexcept { return greatest_; }

private:
  friend struct detail::TotalAccess;
  enum Tally : std::uint8_t { all, plus_infinities, minus_infinities, kinds };

  void carry() noexcept;

  /// The sum in units of 2^-1074, as digits of 32 bits with room for carries, in two's complement.
  std::array<std::uint64_t, 68> digits_{};
  /// NaN counts as both infinities.
  std::array<std::uint64_t, kinds> tallies_{};
  double least_ = std::numeric_limits<double>::infinity();
  double greatest_ = -std::numeric_limits<double>::infinity();
};

/// How a Domain splits a world.
struct DomainOptions {
  /// The type that says where an entity is. Its axes wrap as configure_space says.
  RuntimeType position{};
  /// The largest radius of a search. With 0 there are no copies, and no searches.
  double reach = 0;
  /// The components that a Spatial names, apart from the position and the Id.
  std::vector<RuntimeType> copied{};
  /// Borders lie on multiples of this, so the entities of one block share a rank. 0 means an eighth
  /// of the reach, or else 1.
  double block = 0;
  /// After this many exchanges the borders move, if the ranks have worked unevenly. 0 means never.
  unsigned rebalance_every = 20;
};

} // namespace shard
} // namespace muster

#include <muster/base/restore_macros.hpp>
