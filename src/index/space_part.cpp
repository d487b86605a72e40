#include "index/space_part.hpp"

#include "base/fail.hpp"

#include <charconv>
#include <cmath>
#include <cstring>

namespace muster::detail {

namespace {

std::string text_of_length(double length) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), static_cast<float>(length)).ptr};
}

} // namespace

Point read_point(const SpaceShape& shape, const void* position) noexcept {
  Point point = point_of(shape, position);
  for (std::size_t axis = 0; axis < shape.axes; ++axis) {
    if (const double wrap = shape.wrap[axis];
        wrap != 0 && (point[axis] < 0 || point[axis] >= wrap)) {
      const double rest = std::fmod(point[axis], wrap);
      point[axis] = rest < 0 ? rest + wrap : rest;
    }
  }
  return point;
}

shard::Id SpacePart::id_of(Entity entity) const noexcept {
  const Location location = store->entities().locate(entity);
  const Column* column = location.placed() ? ids->columns.find(location.chunk()) : nullptr;
  shard::Id id;
  if (column != nullptr) {
    std::memcpy(static_cast<void*>(&id), column->cell(location.row()), sizeof(id));
  }
  return id;
}

void SpacePart::require_current(const char* call) const {
  if (round != *latest_round) {
    fail(Errc::forbidden, {call},
         "the Spatial is from before the Domain's last exchange, or a rollback; call update first");
  }
}

void SpacePart::require_living(Entity entity) const {
  if (!store->entities().locate(entity).placed()) {
    fail(Errc::forbidden, {"nearest"},
         "it has met an entity that was destroyed since the update, which other ranks have not "
         "seen; search first, and destroy afterwards");
  }
}

void SpacePart::require_ball(const void* centre, double radius, const char* call) const {
  require_around(read_point(shape, centre), {radius, radius, radius}, call);
}

void SpacePart::require_box(const void* low_corner, const void* high_corner) const {
  const Point low = point_of(shape, low_corner);
  const Point high = point_of(shape, high_corner);
  Point centre = read_point(shape, low_corner);
  Point margins{};
  for (std::size_t axis = 0; axis < shape.axes; ++axis) {
    margins[axis] = (high[axis] - low[axis]) / 2;
    centre[axis] += margins[axis];
  }
  require_around(centre, margins, "in_box");
}

void SpacePart::require_around(const Point& centre, const Point& margins, const char* call) const {
  require_current(call);
  const auto is_finite = [](double coordinate) { return std::isfinite(coordinate); };
  if (const double widest = std::ranges::max(margins); widest > reach * (1 + tolerance)) {
    fail(Errc::forbidden, {call},
         "the search goes " + text_of_length(widest) +
             " from its centre, but the Domain's reach is " + text_of_length(reach));
  }
  for (std::size_t axis = 0; axis < shape.axes; ++axis) {
    if (!known.covers(shape, axis, centre[axis], margins[axis]) &&
        std::ranges::all_of(centre, is_finite)) {
      fail(Errc::forbidden, {call},
           "the search leaves the part of the space that this rank knows; search around the place "
           "that an entity had at the last exchange");
    }
  }
}

} // namespace muster::detail
