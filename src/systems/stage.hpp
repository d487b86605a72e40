#pragma once

#include "systems/sorting.hpp"

#include <limits>

namespace muster::detail {

/// The systems of one stage, kept free of cycles.
///
/// Sorting them all for each that is added would take quadratic time. So each system gets a rank
/// that every rule respects, and each group keeps the bounds of the ranks around it. A new system
/// whose own rules leave room between those bounds cannot close a cycle.
class Stage {
public:
  Stage(std::pmr::memory_resource& memory, std::string_view label, Ordering ordering)
      : name(label, &memory), systems_(&memory), bounds_(&memory), ordering_(ordering) {}

  /// Either may be null. Error: cycle, as the failure of `call`; then nothing has changed.
  void exchange(System* leaving, System* joining, const Call& call);
  void clear() noexcept {
    systems_.clear();
    bounds_.clear();
  }

  [[nodiscard]] Sorted sorted() const { return sort_stage(systems_, ordering_, {}, memory()); }

  std::pmr::string name;

private:
  using Rank = std::int64_t;
  static constexpr Rank no_floor = std::numeric_limits<Rank>::min();
  static constexpr Rank no_ceiling = std::numeric_limits<Rank>::max();

  struct Bounds {
    Rank lowest_member = no_ceiling;
    Rank highest_member = no_floor;
    Rank lowest_after = no_ceiling;
    Rank highest_before = no_floor;
  };

  [[nodiscard]] std::pmr::memory_resource& memory() const noexcept {
    return *systems_.get_allocator().resource();
  }
  [[nodiscard]] std::optional<Rank> free_rank(const System& system) const;
  void note(ByGroup<Bounds>& bounds, const System& system, Rank rank) const;

  Vector<System*> systems_;
  ByGroup<Bounds> bounds_;
  Ordering ordering_;
  Rank latest_ = 0;
  bool ranked_ = true;
};

} // namespace muster::detail
