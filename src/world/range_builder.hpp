#pragma once

#include <muster/world/entity_range.hpp>

#include <span>

namespace muster::detail {

struct WorldState;

/// Fills an EntityRange.
class RangeBuilder {
public:
  RangeBuilder(WorldState& state, EntityRange& range) noexcept : state_(state), range_(range) {}

  void push(Entity entity);
  /// Sorts the handles, and drops repeats.
  void make_set() noexcept;

private:
  WorldState& state_;
  EntityRange& range_;
};

} // namespace muster::detail
