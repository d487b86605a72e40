#pragma once

#include "components.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace skirmish {

/// Where every unit stands, by square cell and by army. It answers the two questions of a unit:
/// who is the nearest enemy, and which way should I walk.
class Grid {
public:
  using Units = muster::Query<const Position, const Soldier>;

  explicit Grid(Vec2 field_size);

  void rebuild(const Units& units);

  /// The nearest unit of `army` within weapon range, or null.
  [[nodiscard]] muster::Entity nearest(std::size_t army, Vec2 place) const;
  /// A unit vector towards the nearest cell that `army` holds.
  [[nodiscard]] Vec2 way_to(std::size_t army, Vec2 place) const;
  /// Points away from crowds, and is about 1 long where they are too tight.
  [[nodiscard]] Vec2 pressure(Vec2 place) const;

private:
  struct Occupant {
    Vec2 place;
    muster::Entity entity;
  };
  struct Layer {
    std::vector<Occupant> occupants;   ///< Sorted by cell.
    std::vector<std::uint32_t> starts; ///< By cell, into `occupants`.
    std::vector<std::uint32_t> nearest_held;

    [[nodiscard]] std::span<const Occupant> in_cells(std::size_t first, std::size_t count) const {
      return {occupants.data() + starts[first], occupants.data() + starts[first + count]};
    }
  };

  [[nodiscard]] std::size_t cell_at(Vec2 place) const;
  [[nodiscard]] Vec2 centre_of(std::size_t cell) const;
  [[nodiscard]] float crowd_in(std::size_t cell) const;
  void find_nearest_held(Layer& layer) const;

  // A ring of empty cells surrounds the field, so every cell in it has eight neighbours.
  std::size_t columns_;
  std::size_t rows_;
  std::array<Layer, army_count> layers_;
};

} // namespace skirmish
