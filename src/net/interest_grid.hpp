#pragma once

#include "index/point.hpp"
#include "net/record.hpp"

#include <cmath>
#include <unordered_map>

namespace muster::detail::netcode {

struct Ball {
  Point centre{};
  double radius = 0;

  friend bool operator==(const Ball&, const Ball&) = default;
};

/// Where the replicated entities are. Unlike a Spatial it is kept up one entity at a time, so a
/// large world in which little moves costs little.
class InterestGrid {
public:
  [[nodiscard]] const SpaceShape& shape() const noexcept { return shape_; }
  /// Empties the grid.
  void reset(const SpaceShape& shape);
  /// Nothing stands for an entity without a position.
  void move(Slot slot, const std::optional<Point>& to);

  /// True for an entity without a position.
  [[nodiscard]] MUSTER_INLINE bool is_within(Slot slot, const Ball& ball) const noexcept {
    return slot >= places_.size() || !places_[slot].has_point || holds(ball, places_[slot].point);
  }
  /// Adds the entities that are in one of the balls and not in the other.
  void list_crossings(const Ball& before, const Ball& after, std::vector<Slot>& out) const;

private:
  using Cell = std::array<std::int32_t, 3>;
  struct CellHash {
    std::size_t operator()(const Cell& cell) const noexcept;
  };
  struct Member {
    Point point;
    Slot slot;
  };
  struct Place {
    Point point{};
    std::vector<Member>* cell = nullptr; ///< Null for a point that is not finite.
    std::uint32_t position = 0;
    bool has_point = false;
  };

  [[nodiscard]] MUSTER_INLINE bool holds(const Ball& ball, const Point& point) const noexcept {
    const auto square_along = [&](std::size_t axis) {
      const double apart = point[axis] - ball.centre[axis];
      const double shortest =
          periods_[axis] != 0 ? std::remainder(apart, shape_.wrap[axis]) : apart;
      return shortest * shortest;
    };
    const double square = square_along(0) + square_along(1) + square_along(2);
    return square <= ball.radius * ball.radius && std::isfinite(square);
  }
  /// Not yet wrapped.
  [[nodiscard]] std::int32_t cell_along(std::size_t axis, double coordinate) const noexcept;
  [[nodiscard]] Cell wrapped(Cell cell) const noexcept;
  [[nodiscard]] Cell cell_of(const Point& point) const noexcept;
  [[nodiscard]] Point onto_torus(Point point) const noexcept;
  void list_only_in(const Ball& ball, const Ball& other, std::vector<Slot>& out) const;

  SpaceShape shape_;
  Point sides_{1, 1, 1};
  Cell periods_{}; ///< How many cells make a turn of each wrapped axis. Zero for an open one.
  std::vector<Place> places_;
  std::unordered_map<Cell, std::vector<Member>, CellHash> cells_;
};

} // namespace muster::detail::netcode
