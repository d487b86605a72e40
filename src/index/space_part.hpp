#pragma once

#include "index/point.hpp"
#include "query/plans.hpp"
#include "world/host.hpp"

#include <muster/agents.hpp>

#include <cmath>

// What a Spatial must know if its world is one of several that share a space: how to break ties
// alike on all of them, and how far this one can see. The shard module supplies it.

namespace muster::detail {

/// Each wrapped coordinate is brought onto the torus.
Point read_point(const SpaceShape& shape, const void* position) noexcept;

/// The shortest way between two coordinates that lie on the torus. `wrap` is 0 for an open axis.
inline double gap_along(double one, double other, double wrap) noexcept {
  const double gap = std::abs(one - other);
  return wrap != 0 ? std::min(gap, std::abs(wrap - gap)) : gap;
}

/// A box, which may lie across the seam of a torus. By default it is empty.
struct Region {
  /// Whether it has all that is up to `margin` from the coordinate.
  [[nodiscard]] bool covers(const SpaceShape& shape, std::size_t axis, double coordinate,
                            double margin) const noexcept {
    const double wrap = shape.wrap[axis];
    return gap_along(coordinate, middle[axis], wrap) + margin <= half[axis] ||
           (wrap != 0 && 2 * half[axis] >= wrap);
  }

  static constexpr double boundless = std::numeric_limits<double>::infinity();
  Point middle{};
  Point half{-boundless, -boundless, -boundless};
};

struct SpacePart {
  /// A radius in a float may be a little more than the same number in a double.
  static constexpr double tolerance = 1e-6;

  /// For an entity without one, the default.
  [[nodiscard]] shard::Id id_of(Entity entity) const noexcept;
  // Error: forbidden.
  void require_current(const char* call) const;
  /// For a point that `nearest` has met. Without its Id, ranks would break a tie differently.
  void require_living(Entity entity) const;
  void require_ball(const void* centre, double radius, const char* call) const;
  void require_box(const void* low_corner, const void* high_corner) const;

  const Store* store;
  const Component* ids;
  SpaceShape shape;
  double reach;
  Region known; ///< The world has every point that lies in it, as its own or as a copy.
  /// The part is out of date once the world's count of exchanges and rollbacks has passed its own.
  std::uint64_t round = 0;
  const std::uint64_t* latest_round = nullptr;

private:
  void require_around(const Point& centre, const Point& margins, const char* call) const;
};

class SpaceSplit {
public:
  /// For the plan of a Spatial. Error: forbidden, if its matches have no current copies.
  [[nodiscard]] virtual SpacePart part_for(const QueryPlan& plan) const = 0;

protected:
  ~SpaceSplit() = default;
};

void set_space_split(WorldCore& core, const SpaceSplit* split);
void end_space_split(Host& host) noexcept;
/// Has each Spatial refuse its searches until its next update, as the handles in it may have ended.
void outdate_space_parts(Host& host) noexcept;
const SpaceSplit* space_split_of(WorldCore& core) noexcept;

} // namespace muster::detail
