#pragma once

#include "base/arena.hpp"
#include "index/space_part.hpp"

#include <muster/index/space.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

namespace muster::detail {

/// Points in the order of their cell of z, their cell of y, their x and their handle. The points of
/// one cell of z and y form a row. Only rows that have points take room, and each cuts its own
/// stretch of x into buckets. So the memory follows the number of points, however far apart they
/// lie.
class PointGrid {
public:
  struct RowKey {
    friend auto operator<=>(const RowKey&, const RowKey&) = default;

    std::int64_t z;
    std::int64_t y;
  };
  struct Row {
    /// It never falls as x grows.
    [[nodiscard]] MUSTER_INLINE std::uint32_t bucket_of(double x) const noexcept {
      const double place = (x - lowest_x) * buckets_in_unit;
      return static_cast<std::uint32_t>(std::min(place > 0 ? place : 0, last_bucket));
    }

    RowKey key;
    double lowest_x;
    double buckets_in_unit;
    double last_bucket;
    std::uint32_t begin; ///< It has as many buckets as points, so this numbers both.
    std::uint32_t end;
  };
  /// Vector code may read this many numbers past the last point.
  static constexpr std::size_t padding = 24;

  explicit PointGrid(std::pmr::memory_resource& memory)
      : rows(&memory), row_starts(&memory), bucket_starts(&memory), floats(&memory),
        doubles(&memory), order(&memory), keys(&memory), row_of_item(&memory), tallies(&memory),
        working(memory) {}

  [[nodiscard]] Entity entity_of_item(std::uint32_t item) const noexcept {
    Entity entity;
    std::memcpy(static_cast<void*>(&entity),
                items.first + (item * items.stride) + items.entity_offset, sizeof(entity));
    return entity;
  }

  /// What decides a tie between points. Handles differ from rank to rank, so the Id comes first.
  [[nodiscard]] MUSTER_INLINE std::pair<shard::Id, Entity>
  identity_of_item(std::uint32_t item) const noexcept {
    const Entity entity = entity_of_item(item);
    return {part ? part->id_of(entity) : shard::Id(), entity};
  }

  template <class Real> [[nodiscard]] const Real* axis(std::size_t number) const noexcept {
    if constexpr (std::is_same_v<Real, float>) {
      return floats.data() + (number * axis_stride);
    } else {
      return doubles.data() + (number * axis_stride);
    }
  }

  /// It never falls as the coordinate grows. It rounds in the type of the position, so that a GPU
  /// without doubles finds the same cell. `HasFloor` is for code in which that is one instruction.
  template <bool HasFloor = false, class Real>
  [[nodiscard]] MUSTER_INLINE std::int64_t cell_of(Real coordinate) const noexcept {
    constexpr auto last = static_cast<Real>(0x1p61);
    const Real cells =
        std::max(std::min(coordinate * static_cast<Real>(cells_in_unit), last), -last);
    const auto whole = static_cast<std::int64_t>(HasFloor ? std::floor(cells) : cells);
    return whole - (!HasFloor && static_cast<Real>(whole) > cells ? 1 : 0);
  }

  /// The place on the torus, for an axis that is wrapped.
  template <class Real>
  [[nodiscard]] MUSTER_INLINE Real folded(Real coordinate, std::size_t axis) const noexcept {
    const auto length = static_cast<Real>(shape.wrap[axis]);
    if (length == 0 || (coordinate >= 0 && coordinate < length)) [[likely]] {
      return coordinate;
    }
    const Real rest = std::fmod(coordinate, length);
    const Real inside = rest < 0 ? rest + length : rest;
    return inside == length ? 0 : inside;
  }

  /// Reads a position and folds it. Returns false if it is not finite.
  template <class Real, std::size_t Axes>
  MUSTER_INLINE bool read(const void* position, Real (&point)[Axes]) const noexcept {
    std::memcpy(point, position, sizeof(point));
    bool is_finite = true;
    for (std::size_t at = 0; at < Axes; ++at) {
      is_finite &= std::isfinite(point[at]);
      point[at] = folded(point[at], at);
    }
    return is_finite;
  }

  /// The first row whose key is not lower, for a key within the bounds or one past them in y.
  [[nodiscard]] MUSTER_INLINE std::size_t first_row(RowKey key) const noexcept {
    if (!row_starts.empty()) [[likely]] {
      return first_dense_row(key);
    }
    return static_cast<std::size_t>(std::ranges::lower_bound(rows, key, {}, &Row::key) -
                                    rows.begin());
  }

  /// The same, if it has `row_starts`.
  [[nodiscard]] MUSTER_INLINE std::size_t first_dense_row(RowKey key) const noexcept {
    return row_starts[static_cast<std::size_t>(((key.z - lowest.z) * rows_in_plane) +
                                               (key.y - lowest.y))];
  }

  /// Calls `f.operator()<Real, Axes>()` for the shape.
  template <class F> MUSTER_INLINE decltype(auto) with_shape(const F& f) const {
    if (shape.is_double) {
      return shape.axes == 2 ? f.template operator()<double, 2>()
                             : f.template operator()<double, 3>();
    }
    return shape.axes == 2 ? f.template operator()<float, 2>() : f.template operator()<float, 3>();
  }

  SpaceShape shape;
  std::optional<SpacePart> part; ///< It has none in a world that is whole.
  bool is_wrapped = false;
  double cells_in_unit = 1;
  RowKey lowest{}; ///< With `highest`, it bounds the keys on each axis.
  RowKey highest{};
  std::int64_t rows_in_plane = 0;
  Vector<Row> rows;
  Vector<std::uint32_t> row_starts; ///< For each key within the bounds, unless those are too many.
  Vector<std::uint32_t> bucket_starts; ///< The first point of each bucket, and then the end.
  Vector<float> floats;                ///< One of the two has the folded coordinates, axis by axis.
  Vector<double> doubles;
  std::size_t axis_stride = 0;
  PointList items{};
  Vector<std::uint32_t> order; ///< For each point, its item.

  // The working memory of build_grid.
  Vector<RowKey> keys;
  Vector<std::uint32_t> row_of_item;
  Vector<std::uint32_t> tallies;
  Arena working;
  std::size_t most_items = 0; ///< What each array in `working` has room for.
};

/// The distance along one axis. `length` is infinite where the axis is open.
template <class Real> MUSTER_INLINE Real gap_between(Real one, Real other, Real length) noexcept {
  const Real gap = std::abs(one - other);
  const Real around = length - gap;
  return around < gap ? around : gap;
}

/// For gap_between.
template <class Real>
MUSTER_INLINE Real length_of_axis(const PointGrid& grid, std::size_t axis) noexcept {
  return grid.shape.wrap[axis] != 0 ? static_cast<Real>(grid.shape.wrap[axis])
                                    : std::numeric_limits<Real>::infinity();
}

/// Error: bad_argument, for a radius that is negative or NaN.
void require_radius(double radius, const char* call);

} // namespace muster::detail
