#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace skirmish {
namespace {

constexpr std::size_t files = 4; // Regiments from the front to the rear.
constexpr std::size_t ranks = 8; // Regiments along the front.
constexpr std::size_t regiments = files * ranks;
constexpr float square_metres_each = 9;
constexpr Health unhurt{100};

struct Regiment {
  std::uint8_t army;
  Vec2 centre;
  Vec2 reach;
  Ammo ammo;
};

/// `depth` runs from 0 at the middle of the field to 1 at the army's own edge.
Regiment raise_regiment(const Field& field, std::size_t army, float depth, float along,
                        Random& random) {
  const float side = army == 0 ? -0.5F : 0.5F;
  const float kind = random.between(0, 4);
  const Ammo special = kind < 1 ? Ammo::fire : Ammo::frost;
  return {static_cast<std::uint8_t>(army),
          {field.size.x * (0.5F + (side * depth)), field.size.y * along},
          {field.size.x * 0.15F / files, field.size.y * 0.4F / ranks},
          kind < 2 ? special : Ammo::arrow};
}

auto recruit(const Regiment& regiment, Random& random) {
  const Vec2 offset{random.between(-regiment.reach.x, regiment.reach.x),
                    random.between(-regiment.reach.y, regiment.reach.y)};
  return std::tuple{
      Position{regiment.centre + offset},          Velocity{}, Soldier{regiment.army}, unhurt,
      Weapon{regiment.ammo, random.between(0, 1)}, Target{}};
}

} // namespace

Field field_for(std::size_t units) {
  constexpr float aspect = 1.6F;
  const float area = static_cast<float>(units) * square_metres_each;
  const float height = std::max(std::sqrt(area / aspect), 4 * weapon_range);
  return {{height * aspect, height}, {units - (units / 2), units / 2}};
}

void deploy(muster::World& world) {
  const Field& field = world.resource<Field>();
  Random& random = world.resource<Random>();
  for (std::size_t army = 0; army < army_count; ++army) {
    const std::size_t strength = field.full_strength[army];
    for (std::size_t number = 0; number < regiments; ++number) {
      const std::size_t file = number / ranks;
      // Each army leads in every second rank, so the two interlock and meet on a long front.
      const float lead = (number + army) % 2 == 0 ? -0.8F : 0.8F;
      const float depth =
          (static_cast<float>(file) + lead + random.between(0.4F, 0.5F)) / (files + 1);
      const float along = (static_cast<float>(number % ranks) + random.between(0.4F, 0.6F)) / ranks;
      const Regiment regiment = raise_regiment(field, army, depth, along, random);
      const std::size_t size = (strength / regiments) + (number < strength % regiments ? 1 : 0);
      world.spawn_many(size, [&](std::size_t /*row*/) { return recruit(regiment, random); });
    }
    world.resource<Tally>().standing[army] = strength;
  }
}

void die(Query<const Health, const Soldier> units, Res<Tally> tally, Commands commands) {
  units.each([&](Entity entity, const Health& health, const Soldier& soldier) {
    if (health.points <= 0) {
      --tally->standing[soldier.army];
      ++tally->fallen[soldier.army];
      commands.destroy(entity);
    }
  });
}

// An army that has lost a regiment's worth gets a new one at its own edge of the field.
void reinforce(Res<const Field> field, Res<Tally> tally, Res<Random> random, Commands commands) {
  for (std::size_t army = 0; army < army_count; ++army) {
    const std::size_t missing = field->full_strength[army] - tally->standing[army];
    if (missing > field->full_strength[army] / regiments) {
      const float along = random->between(0.05F, 0.95F);
      const Regiment regiment = raise_regiment(*field, army, 0.91F, along, *random);
      commands.spawn_many(missing, [&](std::size_t /*row*/) { return recruit(regiment, *random); });
      tally->standing[army] += missing;
    }
  }
}

} // namespace skirmish
