#include "grid.hpp"

#include "resources.hpp"

#include <algorithm>
#include <limits>

namespace skirmish {
namespace {

constexpr float cell_size = weapon_range;
constexpr float tight_crowd = 120;
constexpr std::uint32_t no_cell = std::numeric_limits<std::uint32_t>::max();

std::size_t cells_across(float metres) { return static_cast<std::size_t>(metres / cell_size) + 3; }

} // namespace

Grid::Grid(Vec2 field_size)
    : columns_(cells_across(field_size.x)), rows_(cells_across(field_size.y)) {
  for (Layer& layer : layers_) {
    layer.occupants.resize(columns_ * rows_);
    layer.nearest_held.resize(columns_ * rows_, no_cell);
  }
}

std::uint32_t Grid::cell_at(Vec2 place) const {
  const auto along = [](float metres, std::size_t cells) {
    const float cell = std::min(metres * (1 / cell_size), static_cast<float>(cells - 3));
    return cell > 0 ? static_cast<std::size_t>(cell) + 1 : 1;
  };
  return static_cast<std::uint32_t>((along(place.y, rows_) * columns_) + along(place.x, columns_));
}

Vec2 Grid::centre_of(std::size_t cell) const {
  const std::size_t row = cell / columns_;
  return Vec2{static_cast<float>(cell % columns_) - 0.5F, static_cast<float>(row) - 0.5F} *
         cell_size;
}

void Grid::enter(muster::Entity unit, const Moves& moves) {
  const std::uint8_t army = moves.get<Soldier>(unit).side();
  const auto cell = static_cast<std::uint32_t>(moves.get<Square>(unit).number % (columns_ * rows_));
  std::vector<muster::Entity>& occupants = layers_[army].occupants[cell];
  seats_.resize(std::max<std::size_t>(seats_.size(), unit.index() + 1));
  seats_[unit.index()] = {army, cell, static_cast<std::uint32_t>(occupants.size())};
  occupants.push_back(unit);
}

void Grid::leave(muster::Entity unit) {
  const Seat seat = seats_[unit.index()];
  std::vector<muster::Entity>& occupants = layers_[seat.army].occupants[seat.cell];
  seats_[occupants.back().index()].place = seat.place;
  occupants[seat.place] = occupants.back();
  occupants.pop_back();
}

void Grid::follow(const Moves& moves) {
  const muster::WatchReport changes = moves.read();
  // The fallen go first, as a recruit may have taken over an index.
  for (const muster::Entity unit : changes.exited) {
    leave(unit);
  }
  for (const muster::Entity unit : changes.changed) {
    leave(unit);
    enter(unit, moves);
  }
  for (const muster::Entity unit : changes.entered) {
    enter(unit, moves);
  }
  for (Layer& layer : layers_) {
    find_nearest_held(layer);
  }
}

// One sweep down and one up, in which each cell takes the best answer of its neighbours.
void Grid::find_nearest_held(Layer& layer) const {
  std::vector<std::uint32_t>& nearest = layer.nearest_held;
  for (std::uint32_t cell = 0; cell < nearest.size(); ++cell) {
    nearest[cell] = layer.occupants[cell].empty() ? no_cell : cell;
  }
  const auto adopt = [&](std::size_t cell, std::size_t neighbour) {
    const auto distance = [&](std::uint32_t held) {
      return (centre_of(held) - centre_of(cell)).length_squared();
    };
    const std::uint32_t offer = nearest[neighbour];
    if (offer != no_cell && offer != nearest[cell] &&
        (nearest[cell] == no_cell || distance(offer) < distance(nearest[cell]))) {
      nearest[cell] = offer;
    }
  };
  for (std::size_t cell = columns_; cell < nearest.size(); ++cell) {
    adopt(cell, cell - 1);
    adopt(cell, cell - columns_);
  }
  for (std::size_t cell = nearest.size() - columns_; cell-- > 0;) {
    adopt(cell, cell + 1);
    adopt(cell, cell + columns_);
  }
}

muster::Entity Grid::nearest(std::size_t army, Vec2 place, const Places& places) const {
  const std::size_t centre = cell_at(place);
  muster::Entity best;
  float best_distance = weapon_range * weapon_range;
  for (const std::size_t middle : {centre - columns_, centre, centre + columns_}) {
    for (const std::size_t cell : {middle - 1, middle, middle + 1}) {
      for (const muster::Entity unit : layers_[army].occupants[cell]) {
        const float distance = (places.get<Position>(unit) - place).length_squared();
        // Ties go by handle, so the answer does not depend on who came first.
        if (std::pair(distance, unit) < std::pair(best_distance, best)) {
          best_distance = distance;
          best = unit;
        }
      }
    }
  }
  return best;
}

Vec2 Grid::way_to(std::size_t army, Vec2 place) const {
  const std::uint32_t held = layers_[army].nearest_held[cell_at(place)];
  return held == no_cell ? Vec2{} : (centre_of(held) - place).direction();
}

float Grid::crowd_in(std::size_t cell) const {
  return static_cast<float>(layers_[0].occupants[cell].size() + layers_[1].occupants[cell].size());
}

Vec2 Grid::pressure(Vec2 place) const {
  const auto crowd_at = [&](float right, float down) {
    return crowd_in(cell_at(place + (Vec2{right, down} * (cell_size / 2))));
  };
  return Vec2{crowd_at(-1, 0) - crowd_at(1, 0), crowd_at(0, -1) - crowd_at(0, 1)} *
         (1 / tight_crowd);
}

} // namespace skirmish
