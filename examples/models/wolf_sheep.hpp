#pragma once

// Wolves, sheep and grass on a grid that wraps. In each cell, the sheep with the lowest id eats the
// grass, and the wolf with the lowest id eats that sheep. An animal without energy dies, and one
// that lives may have young, which takes half its energy. Then every animal walks to a random
// neighbouring cell and loses energy. No rule depends on the order in which the animals are
// visited.

#include "model.hpp"

#include <cmath>

namespace models::wolf_sheep {

using namespace muster;
using shard::Id;

/// The whole numbers of a cell.
struct Position {
  float x = 0, y = 0;
};
struct Animal {
  float energy = 0;
};
// As table components, they keep each species together in memory.
struct Sheep {
  static constexpr Traits traits{.storage = Storage::table};
};
struct Wolf {
  static constexpr Traits traits{.storage = Storage::table};
};

struct Cell {
  std::uint32_t x, y;
};
inline Cell cell_of(Position place) {
  return {static_cast<std::uint32_t>(place.x), static_cast<std::uint32_t>(place.y)};
}
inline Position place_of(Cell cell) {
  return {static_cast<float>(cell.x), static_cast<float>(cell.y)};
}

/// What is in one cell. The ids are the lowest that were there in step `visited`.
struct Patch {
  static constexpr std::uint64_t nobody = UINT64_MAX;

  /// `mark` is the id that the animal's species competes for.
  void visit(const Id& animal, std::uint32_t step, std::uint64_t Patch::* mark) {
    if (visited != step) {
      *this = {.visited = step, .grown_at = grown_at};
    }
    this->*mark = std::min(this->*mark, animal.low);
  }

  std::uint64_t sheep = nobody;
  std::uint64_t wolf = nobody;
  std::uint32_t visited = 0;
  std::uint32_t grown_at = 0; ///< The step from which it has grass.
};

/// A square of patches, whose Position is its first cell. As an entity it can move between ranks.
struct Field {
  static constexpr std::uint32_t side = 8;

  std::array<Patch, std::size_t{side} * side> patches;
};

struct Rules {
  [[nodiscard]] Patch first_patch(Cell cell) const {
    Random random(seed, cell.x, cell.y, 2);
    return {.grown_at = random.chance(0.5) ? 0 : 1 + random.below(steps_to_regrow)};
  }
  [[nodiscard]] std::tuple<Id, Cell, Animal> newcomer(std::size_t number, float gain) const {
    Random random(seed, number);
    const Cell cell{random.below(side), random.below(side)};
    return {Id{seed}.child(0, number), cell, {1 + random.between(0.0F, 2 * gain)}};
  }

  /// These two return whether the animal lives on.
  bool graze(const Id& id, Animal& sheep, Patch& patch, std::uint32_t step) const {
    if (patch.sheep == id.low && patch.grown_at <= step) {
      sheep.energy += gain_from_grass;
      patch.grown_at = step + steps_to_regrow;
    }
    return sheep.energy > 0 && !(patch.sheep == id.low && patch.wolf != Patch::nobody);
  }
  bool hunt(const Id& id, Animal& wolf, const Patch& patch) const {
    wolf.energy += patch.wolf == id.low && patch.sheep != Patch::nobody ? gain_from_sheep : 0;
    return wolf.energy > 0;
  }

  /// For an animal that lives on. It returns where the animal goes, and may call
  /// `bear(Id, Cell, Animal)`. Inlined, it lets a loop mix the seed and the step only once.
  template <std::invocable<Id, Cell, Animal> Bear>
  [[gnu::always_inline]] Cell breed_and_walk(const Id& id, Cell cell, Animal& animal,
                                             std::uint32_t step, double fertility,
                                             const Bear& bear) const {
    Random random(seed, id.low, step);
    if (random.chance(fertility)) {
      animal.energy /= 2;
      bear(id.child(step), next_to(cell, random), Animal{animal.energy - 1});
    }
    animal.energy -= 1;
    return next_to(cell, random);
  }

  [[nodiscard, gnu::always_inline]] Cell next_to(Cell cell, Random& random) const {
    const std::uint32_t way = random.below(8);
    const std::uint32_t square = way + (way >= 4 ? 1 : 0); // Of the nine, without its own.
    const auto moved = [this](std::uint32_t place, std::uint32_t by) {
      place += side + by - 1;
      place -= place >= side ? side : 0U;
      return place - (place >= side ? side : 0U);
    };
    return {moved(cell.x, square % 3), moved(cell.y, square / 3)};
  }

  std::uint32_t side;
  std::uint32_t steps_to_regrow = 20;
  double sheep_fertility = 0.2;
  double wolf_fertility = 0.1;
  float gain_from_grass = 5;
  float gain_from_sheep = 13;
  std::uint64_t seed = 0;
};

/// Finds the patch of a cell, among the fields that one world has.
class Pasture {
public:
  explicit Pasture(const Query<const Position, Field>& fields) {
    Cell last{0, 0};
    fields.each([&](const Position& corner, Field& /*field*/) {
      const Cell at = field_of(cell_of(corner));
      first_ = {std::min(first_.x, at.x), std::min(first_.y, at.y)};
      last = {std::max(last.x, at.x), std::max(last.y, at.y)};
    });
    across_ = last.x + 1 - std::min(first_.x, last.x);
    fields_.resize(across_ * (last.y + 1 - std::min(first_.y, last.y)));
    fields.each(
        [&](const Position& corner, Field& field) { fields_[slot_of(cell_of(corner))] = &field; });
  }

  [[nodiscard]] Patch& under(Cell cell) const {
    return fields_[slot_of(cell)]
        ->patches[(cell.y % Field::side * Field::side) + (cell.x % Field::side)];
  }

private:
  static Cell field_of(Cell cell) { return {cell.x / Field::side, cell.y / Field::side}; }
  [[nodiscard]] std::size_t slot_of(Cell cell) const {
    const Cell at = field_of(cell);
    return ((at.y - first_.y) * across_) + (at.x - first_.x);
  }

  Cell first_{UINT32_MAX, UINT32_MAX};
  std::size_t across_ = 0;
  std::vector<Field*> fields_;
};

inline void live(Query<const Id, Position, Animal, With<Sheep>> flock,
                 Query<const Id, Position, Animal, With<Wolf>> pack,
                 Query<const Position, Field> fields, Res<const Rules> given, Commands commands,
                 Time time) {
  const Rules rules = *given;
  const Pasture pasture(fields);
  const auto step = static_cast<std::uint32_t>(time.tick + 1);
  flock.each([&](const Id& id, const Position& place, Animal& /*sheep*/) {
    pasture.under(cell_of(place)).visit(id, step, &Patch::sheep);
  });
  pack.each([&](const Id& id, const Position& place, Animal& /*wolf*/) {
    pasture.under(cell_of(place)).visit(id, step, &Patch::wolf);
  });

  const auto bear = [&](auto species) {
    return [&, species](Id id, Cell cell, Animal young) {
      commands.spawn(id, place_of(cell), young, species);
    };
  };
  // The compiler cannot know that a command leaves the rules alone, unless a loop has its own copy.
  flock.each([&, rules, step](Entity entity, const Id& id, Position& place, Animal& sheep) {
    if (const Cell cell = cell_of(place); rules.graze(id, sheep, pasture.under(cell), step)) {
      place = place_of(
          rules.breed_and_walk(id, cell, sheep, step, rules.sheep_fertility, bear(Sheep{})));
    } else {
      commands.destroy(entity);
    }
  });
  pack.each([&, rules, step](Entity entity, const Id& id, Position& place, Animal& wolf) {
    if (const Cell cell = cell_of(place); rules.hunt(id, wolf, pasture.under(cell))) {
      place =
          place_of(rules.breed_and_walk(id, cell, wolf, step, rules.wolf_fertility, bear(Wolf{})));
    } else {
      commands.destroy(entity);
    }
  });
}

class Meadow final : public Model {
public:
  /// One animal in five is a wolf, and there are six cells to each animal.
  explicit Meadow(const Setup& setup)
      : Meadow(setup, setup.agents / 5,
               {.side = static_cast<std::uint32_t>(
                    std::sqrt(6 * static_cast<double>(setup.agents)) + 1)}) {}

  Meadow(const Setup& setup, std::size_t wolves, Rules rules) : Model(setup) {
    rules.seed = setup.seed;
    world.declare<Id, Position, Animal, Sheep, Wolf, Field, Rules>();
    world.set_resource(rules);
    const auto spawn_animals = [&](std::size_t first, std::size_t count, float gain, auto species) {
      spawn_share(count, [&](std::size_t number) {
        const auto [id, cell, animal] = rules.newcomer(first + number, gain);
        return std::tuple{id, place_of(cell), animal, species};
      });
    };
    spawn_animals(0, wolves, rules.gain_from_sheep, Wolf{});
    spawn_animals(wolves, setup.agents - wolves, rules.gain_from_grass, Sheep{});
    const std::size_t across = (rules.side + Field::side - 1) / Field::side;
    spawn_share(across * across, [&](std::size_t number) {
      const Cell corner{static_cast<std::uint32_t>(number % across) * Field::side,
                        static_cast<std::uint32_t>(number / across) * Field::side};
      Field field;
      for (std::uint32_t at = 0; at < field.patches.size(); ++at) {
        field.patches[at] = rules.first_patch(cell_in(corner, at));
      }
      return std::tuple{Id{number}, place_of(corner), field};
    });
    pipeline.add("live", live);
  }

  /// No border runs through a field, so an animal always has the patch under it on its own rank.
  [[nodiscard]] std::optional<shard::DomainOptions> split() const override {
    return shard::DomainOptions{.position = RuntimeType::of<Position>(), .block = Field::side};
  }

  std::vector<Measure> measure() override {
    double grass = 0;
    for_each_patch([&](Cell /*cell*/, bool has_grass) { grass += has_grass ? 1 : 0; });
    return {{"sheep", sum(static_cast<double>(world.query<With<Sheep>>().count()))},
            {"wolves", sum(static_cast<double>(world.query<With<Wolf>>().count()))},
            {"grass", sum(grass)}};
  }

  void draw(Canvas& canvas) override {
    const double width = 1.0 / world.resource<Rules>().side;
    const auto fill = [&](Cell cell, Canvas::Colour colour) {
      canvas.fill(cell.x * width, cell.y * width, width, colour);
    };
    for_each_patch([&](Cell cell, bool has_grass) {
      fill(cell, has_grass ? Canvas::Colour{50, 120, 60} : Canvas::Colour{70, 55, 40});
    });
    world.query<const Position, Optional<const Wolf>, With<Animal>>().each(
        [&](const Position& place, const Wolf* wolf) {
          fill(cell_of(place),
               wolf != nullptr ? Canvas::Colour{240, 70, 60} : Canvas::Colour{240, 240, 235});
        });
  }

private:
  static Cell cell_in(Cell corner, std::uint32_t patch) {
    return {corner.x + (patch % Field::side), corner.y + (patch / Field::side)};
  }

  /// The last fields may reach past the grid.
  template <std::invocable<Cell, bool> Visit> void for_each_patch(const Visit& visit) {
    const std::uint32_t side = world.resource<Rules>().side;
    const std::uint64_t step = pipeline.clock().tick;
    world.query<const Position, const Field>().each(
        [&](const Position& corner, const Field& field) {
          for (std::uint32_t at = 0; at < field.patches.size(); ++at) {
            if (const Cell cell = cell_in(cell_of(corner), at); cell.x < side && cell.y < side) {
              visit(cell, field.patches[at].grown_at <= step);
            }
          }
        });
  }
};

} // namespace models::wolf_sheep
