#include "net/interest_grid.hpp"

#include <algorithm>
#include <cmath>

namespace muster::detail::netcode {

namespace {

/// Points that lie further out share the outermost cell.
constexpr double furthest_cell = 1 << 29;

bool is_finite(const Point& point) noexcept {
  return std::ranges::all_of(point, [](double coordinate) { return std::isfinite(coordinate); });
}

} // namespace

std::size_t InterestGrid::CellHash::operator()(const Cell& cell) const noexcept {
  std::uint64_t hash = 0;
  for (const std::int32_t number : cell) {
    hash = (hash + static_cast<std::uint32_t>(number)) * 0x9e37'79b9'7f4a'7c15U;
  }
  return static_cast<std::size_t>(hash ^ (hash >> 32));
}

void InterestGrid::reset(const SpaceShape& shape) {
  places_.clear();
  cells_.clear();
  shape_ = shape;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double length = shape.wrap[axis];
    const double period = std::clamp(std::floor(length / shape.cell), 1.0, furthest_cell);
    periods_[axis] = length != 0 ? static_cast<std::int32_t>(period) : 0;
    sides_[axis] = length != 0 ? length / period : shape.cell;
  }
}

std::int32_t InterestGrid::cell_along(std::size_t axis, double coordinate) const noexcept {
  return static_cast<std::int32_t>(
      std::floor(std::clamp(coordinate / sides_[axis], -2 * furthest_cell, 2 * furthest_cell)));
}

InterestGrid::Cell InterestGrid::wrapped(Cell cell) const noexcept {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (const std::int32_t period = periods_[axis]; period != 0) {
      cell[axis] = ((cell[axis] % period) + period) % period;
    }
  }
  return cell;
}

InterestGrid::Cell InterestGrid::cell_of(const Point& point) const noexcept {
  return wrapped({cell_along(0, point[0]), cell_along(1, point[1]), cell_along(2, point[2])});
}

Point InterestGrid::onto_torus(Point point) const noexcept {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    point[axis] = periods_[axis] != 0 ? std::fmod(point[axis], shape_.wrap[axis]) : point[axis];
  }
  return point;
}

void InterestGrid::move(Slot slot, const std::optional<Point>& to) {
  if (slot >= places_.size()) {
    if (!to) {
      return;
    }
    places_.resize(std::size_t{slot} + 1);
  }
  Place& place = places_[slot];
  const Point point = onto_torus(to.value_or(Point{}));
  const bool gets_cell = to && is_finite(point);
  if (gets_cell && place.cell != nullptr && cell_of(point) == cell_of(place.point)) {
    place.point = (*place.cell)[place.position].point = point;
    return;
  }
  if (std::vector<Member>* old = std::exchange(place.cell, nullptr)) {
    places_[old->back().slot].position = place.position;
    (*old)[place.position] = old->back();
    old->pop_back();
    old->empty() ? void(cells_.erase(cell_of(place.point))) : void();
  }
  place = {.point = point, .has_point = to.has_value()};
  if (gets_cell) {
    std::vector<Member>& cell = cells_[cell_of(point)];
    cell.push_back({point, slot});
    place.cell = &cell;
    place.position = static_cast<std::uint32_t>(cell.size() - 1);
  }
}

void InterestGrid::list_only_in(const Ball& ball, const Ball& other, std::vector<Slot>& out) const {
  const auto list = [&](const std::vector<Member>& cell) {
    for (const Member& member : cell) {
      holds(ball, member.point) && !holds(other, member.point) ? out.push_back(member.slot)
                                                               : void();
    }
  };
  const Point centre = onto_torus(ball.centre);
  const double reach = ball.radius * (1 + 1e-9); // For rounding at the edge of a cell.
  Cell low{};
  Cell high{};
  double count = 1;
  for (std::size_t axis = 0; axis < shape_.axes; ++axis) {
    low[axis] = cell_along(axis, centre[axis] - reach);
    high[axis] = cell_along(axis, centre[axis] + reach);
    count *= static_cast<double>(high[axis]) - low[axis] + 1;
  }
  if (count > static_cast<double>(cells_.size())) {
    std::ranges::for_each(cells_, [&](const auto& entry) { list(entry.second); });
    return;
  }
  for (std::int32_t z = low[2]; z <= high[2]; ++z) {
    for (std::int32_t y = low[1]; y <= high[1]; ++y) {
      for (std::int32_t x = low[0]; x <= high[0]; ++x) {
        const auto found = cells_.find(wrapped({x, y, z}));
        found != cells_.end() ? list(found->second) : void();
      }
    }
  }
}

void InterestGrid::list_crossings(const Ball& before, const Ball& after,
                                  std::vector<Slot>& out) const {
  list_only_in(before, after, out);
  list_only_in(after, before, out);
  std::ranges::sort(out);
}

} // namespace muster::detail::netcode
