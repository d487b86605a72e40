#include "grid.hpp"

#include "resources.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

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
    layer.starts.resize((columns_ * rows_) + 1);
    layer.nearest_held.resize(columns_ * rows_, no_cell);
  }
}

std::size_t Grid::cell_at(Vec2 place) const {
  const auto along = [](float metres, std::size_t cells) {
    const int cell = static_cast<int>(metres * (1 / cell_size)) + 1;
    return static_cast<std::size_t>(std::clamp(cell, 1, static_cast<int>(cells) - 2));
  };
  return (along(place.y, rows_) * columns_) + along(place.x, columns_);
}

Vec2 Grid::centre_of(std::size_t cell) const {
  const std::size_t row = cell / columns_;
  return Vec2{static_cast<float>(cell % columns_) - 0.5F, static_cast<float>(row) - 0.5F} *
         cell_size;
}

// A counting sort: count each cell, sum the counts into the cells' ends, and fill back from there.
void Grid::rebuild(const Units& units) {
  for (Layer& layer : layers_) {
    std::ranges::fill(layer.starts, 0);
  }
  units.each([&](const Position& place, const Soldier& soldier) {
    ++layers_[soldier.army].starts[cell_at(place)];
  });
  for (Layer& layer : layers_) {
    std::partial_sum(layer.starts.begin(), layer.starts.end(), layer.starts.begin());
    layer.occupants.resize(layer.starts.back());
  }
  units.each([&](muster::Entity entity, const Position& place, const Soldier& soldier) {
    Layer& layer = layers_[soldier.army];
    layer.occupants[--layer.starts[cell_at(place)]] = {place, entity};
  });
  for (Layer& layer : layers_) {
    find_nearest_held(layer);
  }
}

// One sweep down and one up, in which each cell takes the best answer of its neighbours.
void Grid::find_nearest_held(Layer& layer) const {
  std::vector<std::uint32_t>& nearest = layer.nearest_held;
  for (std::uint32_t cell = 0; cell < nearest.size(); ++cell) {
    nearest[cell] = layer.in_cells(cell, 1).empty() ? no_cell : cell;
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

muster::Entity Grid::nearest(std::size_t army, Vec2 place) const {
  const std::size_t centre = cell_at(place);
  muster::Entity best;
  float best_distance = weapon_range * weapon_range;
  for (const std::size_t middle : {centre - columns_, centre, centre + columns_}) {
    for (const Occupant& occupant : layers_[army].in_cells(middle - 1, 3)) {
      const float distance = (occupant.place - place).length_squared();
      if (distance < best_distance) {
        best_distance = distance;
        best = occupant.entity;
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
  return static_cast<float>(layers_[0].in_cells(cell, 1).size() +
                            layers_[1].in_cells(cell, 1).size());
}

Vec2 Grid::pressure(Vec2 place) const {
  const auto crowd_at = [&](float right, float down) {
    return crowd_in(cell_at(place + (Vec2{right, down} * (cell_size / 2))));
  };
  return Vec2{crowd_at(-1, 0) - crowd_at(1, 0), crowd_at(0, -1) - crowd_at(0, 1)} *
         (1 / tight_crowd);
}

} // namespace skirmish
