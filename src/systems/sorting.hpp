#pragma once

#include "systems/order_constraints.hpp"

#include <span>

namespace muster::detail {

/// The systems of one stage, in the order in which they run.
struct Sorted {
  /// Places in `systems`.
  struct Demand {
    std::uint32_t first;
    std::uint32_t second;
  };

  explicit Sorted(std::pmr::memory_resource& memory)
      : systems(&memory), levels(&memory), demands(&memory) {}

  Vector<System*> systems;
  Vector<std::uint32_t> levels; ///< The longest chain of rules that leads to each.
  Vector<Demand> demands;       ///< What `after` and `before` ask for, by `second`.
};

/// Error: cycle, as the failure of `call`.
Sorted sort_stage(std::span<System* const> systems, Ordering ordering, const Call& call,
                  std::pmr::memory_resource& memory);

} // namespace muster::detail
