#pragma once

#include <muster/edits/core.hpp>
#include <muster/schema/schema.hpp>

#include <array>
#include <span>
#include <utility>
#include <vector>

// The compiled part of Spatial: points in order, and the searches among them. It knows a point by
// its number in that order.

namespace muster::detail {

class PointGrid;
class QueryPlan;

/// A position type: 2 or 3 numbers side by side at its start.
struct SpaceShape {
  bool is_double = false;
  std::size_t axes = 2;
  double cell = 1;
  std::array<double, 3> wrap{}; ///< Zero for an open axis.

  friend bool operator==(const SpaceShape&, const SpaceShape&) = default;
};

/// Errors: bad_argument; during_iteration.
void set_space(WorldCore& core, const ComponentInfo& type, const Schema& schema, double cell,
               const std::array<double, 3>& wrap);
/// As it is before configure_space. Error: bad_argument, for a type that is no position.
SpaceShape default_shape(const ComponentInfo& type, const Schema& schema, const char* call);
/// As it is configured now. Error: bad_argument, for a type that is no position.
SpaceShape shape_of_space(WorldCore& core, const ComponentInfo& type, const Schema& schema);

Box<PointGrid> make_grid(std::pmr::memory_resource& memory);

/// Items that each start with a position.
struct PointList {
  const std::byte* first;
  std::size_t stride;
  std::size_t entity_offset;
  std::size_t count;
};

/// Errors: during_iteration, inside a parallel loop or a search of this grid.
void require_may_update(WorldCore& core, const PointGrid& grid);
/// Tells the grid what part of a split space the world has. Returns false if the world is whole.
/// Error: forbidden, if the plan's matches on other ranks have no current copies here.
bool join_split_space(WorldCore& core, PointGrid& grid, const QueryPlan& plan);
/// For a grid of a split space: whether the entity lives on another rank.
bool is_remote_copy(const PointGrid& grid, Entity entity) noexcept;
/// Sorts the points, on the world's threads. Returns, for each that is finite, its place in the
/// list. The grid goes on reading the list. If it fails, the grid is empty. It needs an open scope.
std::span<const std::uint32_t> build_grid(WorldCore& core, PointGrid& grid, const SpaceShape& shape,
                                          const PointList& points);
void clear_grid(PointGrid& grid) noexcept;

class RangeJob {
public:
  virtual void run(std::size_t begin, std::size_t end) const = 0;

protected:
  ~RangeJob() = default;
};
/// Cuts the numbers below `count` into ranges of `grain` or more, and runs those as a parallel
/// loop.
void run_ranges(WorldCore& core, std::size_t count, std::size_t grain, const RangeJob& job);

template <class F>
void for_ranges(WorldCore& core, std::size_t count, std::size_t grain, const F& f) {
  struct Adapter final : RangeJob {
    explicit Adapter(const F& source) noexcept : call(source) {}
    void run(std::size_t begin, std::size_t end) const override { call(begin, end); }
    const F& call;
  };
  run_ranges(core, count, grain, Adapter(f));
}

/// Gives the points of a ball or a box in ascending order, some at a time.
class PointSearch {
public:
  /// Those from the point `first` on. Error: bad_argument, for a radius that is negative or NaN.
  PointSearch(const PointGrid& among, const void* centre, double radius, std::uint32_t first);
  /// With null it finds nothing, and only keeps the grid from being updated. Both have the error
  /// forbidden, for a search that leaves the known part of a split space, or if that is out of
  /// date.
  PointSearch(const PointGrid& among, const void* low_corner, const void* high_corner);
  PointSearch(const PointSearch&) = delete;
  PointSearch& operator=(const PointSearch&) = delete;
  ~PointSearch() { *innermost = outer; }

  /// Returns false at the end.
  MUSTER_INLINE bool next() noexcept {
    return std::exchange(is_filled, false) || (!is_done && (fill(*this), true));
  }

  /// The cells of one axis, or the coordinates of the first. On a torus there may be two stretches.
  template <class Number> struct Stretches {
    Number low[2];
    Number high[2];
    std::size_t count;
  };
  /// How far the search has come.
  struct Place {
    std::size_t stretches; ///< The next of y in the plane.
    std::int64_t plane;
    std::size_t row;
    std::size_t end_row;
    std::size_t stretch; ///< The next of x in the row.
    std::uint32_t point; ///< None before it is left to test.
  };
  static constexpr std::uint32_t capacity = 256;

  const PointGrid& grid;
  const PointSearch** innermost; ///< Of this thread.
  const PointSearch* outer;
  void (*fill)(PointSearch& search) noexcept = nullptr;
  bool is_done = true;
  bool is_filled = false; ///< The constructor has made the first fill.
  double low[3];          ///< For a ball, the centre.
  double high[3];         ///< For a ball, the radius.
  Stretches<double> along_x;
  Stretches<std::int64_t> along_y;
  Stretches<std::int64_t> along_z;
  Place place;
  std::uint32_t count;
  std::uint32_t found[capacity];
};

class PointFilter {
public:
  [[nodiscard]] virtual bool accepts(std::uint32_t point) const = 0;

protected:
  ~PointFilter() = default;
};

// Of points at one distance, the lower handle comes first. `filter` may be null. Error: as
// PointSearch.
Entity find_nearest(const PointGrid& grid, const void* centre, double radius,
                    const PointFilter* filter);
std::vector<Entity> find_nearest(const PointGrid& grid, const void* centre, double radius,
                                 std::size_t count);

} // namespace muster::detail
