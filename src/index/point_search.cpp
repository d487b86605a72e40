// The searches for a ball and a box. They go through the rows that the region touches, take a
// stretch of each from its buckets, and test those points.

#include "index/point_tests.hpp"
#include "world/system_host.hpp"

namespace muster::detail {

namespace {

thread_local const PointSearch* innermost_search = nullptr;

/// The points of a row that may lie from `low` to `high`.
template <class Real>
inline std::pair<std::uint32_t, std::uint32_t>
stretch_of_row(const PointGrid& grid, const PointGrid::Row& row, double low, double high) noexcept {
  const std::uint32_t* const starts = grid.bucket_starts.data() + row.begin;
  std::uint32_t begin = starts[row.bucket_of(low)];
  std::uint32_t end = starts[row.bucket_of(high) + 1];
  if (end - begin > 96)
      [[unlikely]] { // In a cluster, one bucket may be far wider than the stretch.
    const Real* const xs = grid.axis<Real>(0);
    begin = static_cast<std::uint32_t>(
        std::partition_point(xs + begin, xs + end,
                             [=](Real x) { return static_cast<double>(x) < low; }) -
        xs);
    end = static_cast<std::uint32_t>(
        std::partition_point(xs + begin, xs + end,
                             [=](Real x) { return static_cast<double>(x) <= high; }) -
        xs);
  }
  return {begin, end};
}

/// Moves to the next rows that follow each other. Returns false if there are none.
template <std::size_t Axes>
inline bool next_rows(const PointSearch& search, PointSearch::Place& place) noexcept {
  const PointGrid& grid = search.grid;
  if (place.stretches == search.along_y.count) {
    if constexpr (Axes == 2) {
      return false;
    }
    // Planes that have no point are skipped.
    const std::size_t later =
        grid.row_starts.empty() ? grid.first_row({place.plane + 1, INT64_MIN}) : grid.rows.size();
    place.plane = grid.row_starts.empty()
                      ? (later < grid.rows.size() ? grid.rows[later].key.z : INT64_MAX)
                      : place.plane + 1;
    const PointSearch::Stretches<std::int64_t>& z = search.along_z;
    if (place.plane > z.high[z.count - 1]) {
      return false;
    }
    place.plane = place.plane > z.high[0] ? std::max(place.plane, z.low[1]) : place.plane;
    place.stretches = 0;
  }
  place.row = grid.first_row({place.plane, search.along_y.low[place.stretches]});
  place.end_row = grid.first_row({place.plane, search.along_y.high[place.stretches] + 1});
  ++place.stretches;
  return true;
}

/// The candidates of one fill, in blocks that a test takes at once. Listing them first leaves one
/// loop whose end the processor cannot foresee, in place of one for each row.
struct CandidateBlocks {
  static constexpr std::uint32_t most = PointSearch::capacity / 8;
  static constexpr std::uint32_t at_once = 4;

  std::uint32_t count = 0;
  std::uint32_t firsts[most];
  std::uint32_t ends[most];
};

/// Returns false if it has come to the end of the search.
template <class Real, std::size_t Axes, std::uint32_t Width>
inline bool list_blocks(PointSearch& search, CandidateBlocks& blocks) noexcept {
  const PointGrid& grid = search.grid;
  PointSearch::Place place = search.place;
  std::uint32_t count = 0;
  do {
    for (; place.row < place.end_row; ++place.row, place.stretch = 0) {
      do {
        const auto [begin, last] =
            stretch_of_row<Real>(grid, grid.rows[place.row], search.along_x.low[place.stretch],
                                 search.along_x.high[place.stretch]);
        // No point is tested twice, as the stretches come in ascending order.
        place.point = std::max(begin, place.point);
        const std::uint32_t end = std::max(last, place.point);
        do {
          if (count > CandidateBlocks::most - CandidateBlocks::at_once) [[unlikely]] {
            search.place = place;
            blocks.count = count;
            return true;
          }
          for (std::uint32_t at = 0; at < CandidateBlocks::at_once; ++at) {
            blocks.firsts[std::size_t{count} + at] = place.point + (at * Width);
            blocks.ends[std::size_t{count} + at] = end;
          }
          const std::uint32_t taken = std::min(end - place.point, CandidateBlocks::at_once * Width);
          count += (taken + Width - 1) / Width;
          place.point += taken;
        } while (place.point != end);
        ++place.stretch;
      } while (place.stretch < search.along_x.count);
    }
  } while (next_rows<Axes>(search, place));
  blocks.count = count;
  return false;
}

template <class Real, std::size_t Axes, class Test>
inline void fill_with(PointSearch& search) noexcept {
  constexpr std::uint32_t width = Test::width == 1 ? 8 : Test::width;
  CandidateBlocks blocks;
  search.is_done = !list_blocks<Real, Axes, width>(search, blocks);
  const Test test(search);
  std::uint32_t* out = search.found;
  for (std::uint32_t at = 0; at < blocks.count; ++at) {
    const std::uint32_t first = blocks.firsts[at];
    for (std::uint32_t left = Test::width == 1 ? std::min(blocks.ends[at] - first, width) : 1,
                       point = first;
         left > 0; --left, ++point) {
      out += test.take(point, blocks.ends[at], out);
    }
  }
  search.count = static_cast<std::uint32_t>(out - search.found);
}

#if MUSTER_TARGETS_AVX2
template <class Real, std::size_t Axes, bool Wrapped>
MUSTER_AVX2 [[gnu::flatten]] void fill_wide(PointSearch& search) noexcept {
  fill_with<Real, Axes, WideBallTest<Real, Axes, Wrapped>>(search);
}
const bool tests_points_wide = processor_runs_wide_loops();
#endif

/// For ends that lie less than one length beyond the torus. With `length` zero, the axis is open.
MUSTER_INLINE PointSearch::Stretches<double> stretches_of(double low, double high,
                                                          double length) noexcept {
  if (length == 0 || (low >= 0 && high < length)) [[likely]] {
    return {{low, 0}, {high, 0}, 1};
  }
  if (!(high - low < length)) {
    return {{0, 0}, {length, 0}, 1};
  }
  return low < 0 ? PointSearch::Stretches<double>{{0, low + length}, {high, length}, 2}
                 : PointSearch::Stretches<double>{{0, low}, {high - length, length}, 2};
}

/// The cells of some stretches, among those from `lowest` to `highest`.
template <class Real, bool HasFloor = false>
MUSTER_INLINE void set_cells(PointSearch::Stretches<std::int64_t>& cells, const PointGrid& grid,
                             const PointSearch::Stretches<double>& along, std::int64_t lowest,
                             std::int64_t highest) noexcept {
  const std::int64_t low =
      std::max(grid.cell_of<HasFloor>(static_cast<Real>(along.low[0])), lowest);
  const std::int64_t high =
      std::min(grid.cell_of<HasFloor>(static_cast<Real>(along.high[0])), highest);
  cells.low[0] = low;
  cells.high[0] = high;
  cells.count = low <= high ? 1 : 0;
  if (along.count == 2) [[unlikely]] {
    cells.low[cells.count] =
        std::max({grid.cell_of<HasFloor>(static_cast<Real>(along.low[1])), lowest, high + 1});
    cells.high[cells.count] =
        std::min(grid.cell_of<HasFloor>(static_cast<Real>(along.high[1])), highest);
    cells.count += cells.low[cells.count] <= cells.high[cells.count] ? 1U : 0U;
  }
}

/// `ends(axis)` gives a low and a high end, as stretches_of takes them.
template <class Real, std::size_t Axes, class Ends>
MUSTER_INLINE void aim(PointSearch& search, std::uint32_t first, const Ends& ends) noexcept {
  const PointGrid& grid = search.grid;
  const auto along = [&](std::size_t axis) MUSTER_INLINE_LAMBDA {
    const auto [low, high] = ends(axis);
    return stretches_of(low, high, grid.shape.wrap[axis]);
  };
  search.along_x = along(0);
  set_cells<Real>(search.along_y, grid, along(1), grid.lowest.y, grid.highest.y);
  if constexpr (Axes == 3) {
    set_cells<Real>(search.along_z, grid, along(2), grid.lowest.z, grid.highest.z);
  }
  search.is_done = search.along_y.count == 0 || (Axes == 3 && search.along_z.count == 0);
  search.place = {0, Axes == 3 ? search.along_z.low[0] : 0, 0, 0, 0, first};
}

/// The ends of a ball on one axis. The test rounds, and so may pass a point that lies a little
/// outside. A gap below `tiny` may have a square of zero.
template <class Real>
MUSTER_INLINE std::pair<double, double> ends_of_ball(Real centre, Real radius,
                                                     double length) noexcept {
  constexpr double tiny = sizeof(Real) == sizeof(float) ? 0x1p-62 : 0x1p-510;
  constexpr auto slack = 8 * static_cast<double>(std::numeric_limits<Real>::epsilon());
  const double reach =
      static_cast<double>(radius) + tiny + ((static_cast<double>(radius) + length) * slack);
  return {static_cast<double>(centre) - reach, static_cast<double>(centre) + reach};
}

#if MUSTER_TARGETS_AVX2

/// Tests the points from `point` to `end`, as far as there is room. Returns whether it got there.
template <class Test>
MUSTER_AVX2 inline bool take_stretch(const Test& test, std::uint32_t& point, std::uint32_t end,
                                     std::uint32_t*& out, const std::uint32_t* limit) noexcept {
  // Tests that come to nothing cost less than a loop whose end the processor cannot foresee.
  constexpr std::uint32_t blocks = 3;
  static_assert(blocks * Test::width <= PointGrid::padding);
  for (; out <= limit - (blocks * Test::width); point += blocks * Test::width) {
    const std::uint32_t left = end - point;
    const std::uint32_t wanted = _bzhi_u32(UINT32_MAX, std::min(left, 32U));
    out += test.take_among(point, wanted, out);
    if (left > Test::width) {
      out += test.take_among(point + Test::width, wanted >> Test::width, out);
      out += test.take_among(point + (2 * Test::width), wanted >> (2 * Test::width), out);
    }
    if (left <= blocks * Test::width) {
      point = end;
      return true;
    }
  }
  return false;
}

/// Whether the point is finite, and lies on the torus if there is one.
template <bool Wrapped, class Real, std::size_t Axes>
MUSTER_INLINE bool needs_no_folding(const PointGrid& grid, const Real (&point)[Axes]) noexcept {
  bool holds = true;
  for (std::size_t axis = 0; axis < Axes; ++axis) {
    holds &= Wrapped && grid.shape.wrap[axis] != 0
                 ? point[axis] >= 0 && point[axis] < static_cast<Real>(grid.shape.wrap[axis])
                 : std::isfinite(point[axis]);
  }
  return holds;
}

/// Most searches find so few points that one fill holds them. This makes that fill with no state to
/// keep, for a grid that has `row_starts`. If it returns false, the search must go on from `first`.
template <class Real, std::size_t Axes, bool Wrapped>
MUSTER_AVX2 [[gnu::flatten, gnu::noinline]] bool
fill_first(PointSearch& search, const void* given_centre, double given_radius,
           std::uint32_t& first) noexcept {
  const PointGrid& grid = search.grid;
  Real centre[Axes];
  std::memcpy(centre, given_centre, sizeof(centre));
  if (!(given_radius < 0x1p60 && needs_no_folding<Wrapped>(grid, centre))) [[unlikely]] {
    return false;
  }
  const auto radius = static_cast<Real>(given_radius);
  const auto along = [&](std::size_t axis) {
    const double length = Wrapped ? grid.shape.wrap[axis] : 0;
    const auto [low, high] = ends_of_ball(centre[axis], radius, length);
    return stretches_of(low, high, length);
  };
  const PointSearch::Stretches<double> x = along(0);
  PointSearch::Stretches<std::int64_t> y{};
  PointSearch::Stretches<std::int64_t> z{{0, 0}, {0, 0}, 1};
  set_cells<Real, true>(y, grid, along(1), grid.lowest.y, grid.highest.y);
  Axes == 3 ? set_cells<Real, true>(z, grid, along(Axes - 1), grid.lowest.z, grid.highest.z)
            : void();

  const WideBallTest<Real, Axes, Wrapped> test(grid, centre, radius);
  std::uint32_t* out = search.found;
  std::uint32_t point = first;
  bool has_room = true;
  const auto for_each_of = [&](const auto& stretches, const auto& take) {
    stretches.count != 0 ? take(stretches.low[0], stretches.high[0]) : void();
    if (Wrapped && stretches.count == 2) [[unlikely]] {
      take(stretches.low[1], stretches.high[1]);
    }
  };
  const auto take_plane = [&](std::int64_t plane) {
    for_each_of(y, [&](std::int64_t low_y, std::int64_t high_y) {
      const PointGrid::Row* row = grid.rows.data() + grid.first_dense_row({plane, low_y});
      for (const auto* last = grid.rows.data() + grid.first_dense_row({plane, high_y + 1});
           row != last && has_room; ++row) {
        for_each_of(x, [&](double low, double high) {
          const auto [begin, end] = stretch_of_row<Real>(grid, *row, low, high);
          point = has_room ? std::max(begin, point) : point;
          has_room = has_room && take_stretch(test, point, std::max(end, point), out,
                                              search.found + PointSearch::capacity);
        });
      }
    });
  };
  for_each_of(z, [&](std::int64_t plane, std::int64_t last) {
    for (; plane <= last && has_room; ++plane) {
      take_plane(plane);
    }
  });
  search.count = static_cast<std::uint32_t>(out - search.found);
  search.is_filled = true;
  first = point;
  return has_room;
}

#endif

template <class Real, std::size_t Axes>
MUSTER_NOINLINE void aim_at_ball(PointSearch& search, const void* centre, double given,
                                 std::uint32_t first) noexcept {
  const PointGrid& grid = search.grid;
  Real point[Axes];
  if (!grid.read(centre, point)) {
    return;
  }
  constexpr auto largest = static_cast<double>(std::numeric_limits<Real>::max());
  const Real radius =
      given <= largest ? static_cast<Real>(given) : std::numeric_limits<Real>::infinity();
  search.high[0] = static_cast<double>(radius);
  aim<Real, Axes>(search, first, [&](std::size_t axis) MUSTER_INLINE_LAMBDA {
    search.low[axis] = static_cast<double>(point[axis]);
    return ends_of_ball(point[axis], radius, grid.shape.wrap[axis]);
  });
  search.fill = std::isinf(radius * radius) ? &fill_with<Real, Axes, HugeBallTest<Real, Axes>>
                                            : &fill_with<Real, Axes, BallTest<Real, Axes>>;
#if MUSTER_TARGETS_AVX2
  if (tests_points_wide && !std::isinf(radius * radius)) {
    search.fill = grid.is_wrapped ? &fill_wide<Real, Axes, true> : &fill_wide<Real, Axes, false>;
  }
#endif
}

template <class Real, std::size_t Axes>
void aim_at_box(PointSearch& search, const void* low_corner, const void* high_corner) noexcept {
  const PointGrid& grid = search.grid;
  Real low[Axes];
  Real high[Axes];
  std::memcpy(low, low_corner, sizeof(low));
  std::memcpy(high, high_corner, sizeof(high));
  for (std::size_t axis = 0; axis < Axes; ++axis) {
    if (!(high[axis] - low[axis] >= 0)) { // It is NaN too for a box that lies at infinity.
      return;
    }
    const double length = grid.shape.wrap[axis];
    const bool is_whole =
        length != 0 && !(static_cast<double>(high[axis]) - static_cast<double>(low[axis]) < length);
    search.low[axis] = is_whole ? 0 : static_cast<double>(grid.folded(low[axis], axis));
    search.high[axis] = is_whole ? length : static_cast<double>(grid.folded(high[axis], axis));
  }
  aim<Real, Axes>(search, 0, [&](std::size_t axis) {
    const double length = grid.shape.wrap[axis];
    const double around = search.low[axis] > search.high[axis] ? length * (1 + 0x1p-50) : 0;
    return std::pair(search.low[axis], search.high[axis] + around);
  });
  search.fill = &fill_with<Real, Axes, BoxTest<Real, Axes>>;
}

} // namespace

void require_radius(double radius, const char* call) {
  if (!(radius >= 0)) [[unlikely]] {
    fail(Errc::bad_argument, {call}, "the radius must be a number, and not negative");
  }
}

PointSearch::PointSearch(const PointGrid& among, const void* centre, double radius,
                         std::uint32_t first)
    : grid(among), innermost(&innermost_search), outer(*innermost) {
  require_radius(radius, "within");
  if (grid.part) [[unlikely]] {
    grid.part->require_ball(centre, radius, "within");
  }
  *innermost = this;
  if (!grid.rows.empty()) {
    grid.with_shape([&]<class Real, std::size_t Axes>() {
#if MUSTER_TARGETS_AVX2
      if (tests_points_wide && !grid.row_starts.empty() &&
          (grid.is_wrapped ? fill_first<Real, Axes, true>(*this, centre, radius, first)
                           : fill_first<Real, Axes, false>(*this, centre, radius, first))) {
        return;
      }
#endif
      aim_at_ball<Real, Axes>(*this, centre, radius, first);
    });
  }
}

PointSearch::PointSearch(const PointGrid& among, const void* low_corner, const void* high_corner)
    : grid(among), innermost(&innermost_search), outer(*innermost) {
  if (grid.part) [[unlikely]] {
    low_corner != nullptr ? grid.part->require_box(low_corner, high_corner)
                          : grid.part->require_current("Spatial");
  }
  *innermost = this;
  if (!grid.rows.empty() && low_corner != nullptr) {
    grid.with_shape([&]<class Real, std::size_t Axes>() {
      aim_at_box<Real, Axes>(*this, low_corner, high_corner);
    });
  }
}

void require_may_update(WorldCore& core, const PointGrid& grid) {
  system_host_of(core).jobs.require_outside_job("update", "do it before the loop");
  for (const PointSearch* search = innermost_search; search != nullptr; search = search->outer) {
    if (&search->grid == &grid) {
      fail(Errc::during_iteration, {"update"}, "a search of this Spatial is under way");
    }
  }
}

} // namespace muster::detail
