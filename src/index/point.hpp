#pragma once

#include <muster/index/space.hpp>

namespace muster::detail {

/// A position, with zero for an axis that it lacks.
using Point = std::array<double, 3>;

/// As it stands, even if that is outside a torus.
inline Point point_of(const SpaceShape& shape, const void* position) noexcept {
  Point point{};
  for (std::size_t axis = 0; axis < shape.axes; ++axis) {
    point[axis] = shape.is_double ? static_cast<const double*>(position)[axis]
                                  : static_cast<double>(static_cast<const float*>(position)[axis]);
  }
  return point;
}

} // namespace muster::detail
