#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace skirmish {
namespace {

constexpr std::size_t files = 4; // Regiments from the front to the rear.
constexpr std::size_t ranks = 8; // Regiments along the front.
constexpr std::size_t regiments = files * ranks;
constexpr std::size_t squad_size = 8;
constexpr float square_metres_each = 9;
constexpr double seconds_to_arrive = 0.5;
constexpr Health unhurt{100};

/// `depth` runs from 0 at the middle of the field to 1 at the army's own edge.
Regiment raise_regiment(const Field& field, std::size_t army, float depth, float along,
                        std::size_t size, Random& random) {
  const float side = army == 0 ? -0.5F : 0.5F;
  const float kind = random.between(0, 4);
  const Ammo special = kind < 1 ? Ammo::fire : Ammo::frost;
  return {static_cast<std::uint8_t>(army),
          {field.size.x * (0.5F + (side * depth)), field.size.y * along},
          {field.size.x * 0.15F / files, field.size.y * 0.4F / ranks},
          kind < 2 ? special : Ammo::arrow,
          size};
}

Entity design_squad(muster::World& world, std::uint8_t army, Ammo ammo) {
  const Entity squad = world.spawn(Squad{}, Position{});
  for (std::size_t number = 0; number < squad_size; ++number) {
    const std::size_t file = number / 4;
    const Post post{{static_cast<float>(file) * 2, static_cast<float>(number % 4) * 2}};
    const Entity soldier = world.spawn(Position{}, Velocity{}, Soldier{army}, unhurt,
                                       Weapon{ammo, 0}, Target{}, post, Square{});
    world.link<ChildOf>(soldier, squad);
  }
  world.make_prefab(squad);
  return squad;
}

/// `sink` is the world, or Commands. The regiment comes in whole squads.
std::size_t recruit(auto& sink, const Barracks& barracks, const Regiment& regiment,
                    Random& random) {
  const Entity prefab = barracks.squads[regiment.army][static_cast<std::size_t>(regiment.ammo)];
  const std::size_t squads = (regiment.size + squad_size - 1) / squad_size;
  for (const Entity squad : sink.instantiate_many(squads, prefab)) {
    const Vec2 offset{random.between(-regiment.reach.x, regiment.reach.x),
                      random.between(-regiment.reach.y, regiment.reach.y)};
    sink.set(squad, Position{regiment.centre + offset});
  }
  return squads * squad_size;
}

// An army that has lost a regiment's worth sends for a new one, which comes to its own edge.
muster::Task reinforce(std::size_t army, Res<const Field> field, Res<Tally> tally,
                       Res<Random> random, Res<const Barracks> barracks, Commands commands) {
  const std::size_t full = field->full_strength[army];
  const auto missing = [&] { return full - std::min(full, tally->standing[army]); };
  for (;;) {
    co_await muster::until([&] { return missing() > full / regiments; });
    co_await muster::seconds(seconds_to_arrive);
    const float along = random->between(0.05F, 0.95F);
    const Regiment regiment = raise_regiment(*field, army, 0.91F, along, missing(), *random);
    tally->standing[army] += recruit(commands, *barracks, regiment, *random);
  }
}

} // namespace

Field field_for(std::size_t units) {
  constexpr float aspect = 1.6F;
  const float area = static_cast<float>(units) * square_metres_each;
  const float height = std::max(std::sqrt(area / aspect), 4 * weapon_range);
  return {{height * aspect, height}, {units - (units / 2), units / 2}};
}

void Marshal::prepare() {
  for (std::size_t army = 0; army < army_count; ++army) {
    const std::size_t strength = (field_.full_strength[army] + squad_size - 1) / squad_size;
    for (std::size_t number = 0; number < regiments; ++number) {
      const std::size_t file = number / ranks;
      // Each army leads in every second rank, so the two interlock and meet on a long front.
      const float lead = (number + army) % 2 == 0 ? -0.8F : 0.8F;
      const float depth =
          (static_cast<float>(file) + lead + random_.between(0.4F, 0.5F)) / (files + 1);
      const float along =
          (static_cast<float>(number % ranks) + random_.between(0.4F, 0.6F)) / ranks;
      const std::size_t squads = (strength / regiments) + (number < strength % regiments ? 1 : 0);
      regiments_.push_back(
          raise_regiment(field_, army, depth, along, squads * squad_size, random_));
    }
  }
}

void Marshal::initialize(muster::World& world) {
  Barracks& barracks = world.set_resource(Barracks{});
  for (std::uint8_t army = 0; army < army_count; ++army) {
    for (const Ammo ammo : {Ammo::arrow, Ammo::fire, Ammo::frost}) {
      barracks.squads[army][static_cast<std::size_t>(ammo)] = design_squad(world, army, ammo);
    }
  }
  Tally& tally = world.resource<Tally>();
  for (const Regiment& regiment : regiments_) {
    tally.standing[regiment.army] += recruit(world, barracks, regiment, random_);
  }
  world.query<const Soldier>().each([&](Entity entity, const Soldier& soldier) {
    if (tally.standing[soldier.army] > field_.full_strength[soldier.army]) {
      --tally.standing[soldier.army];
      world.destroy(entity);
    }
  });
  deploy(world.query<Position, const Post, Weapon, Added<Soldier>>());
}

void deploy(Query<Position, const Post, Weapon, Added<Soldier>> recruits) {
  recruits.each_parents_first<Position>(
      [](Entity entity, Position& place, const Post& post, Weapon& weapon, const Position* squad) {
        place = {*squad + post};
        weapon.reloading = Random(entity.bits()).between(0, 1);
      });
}

void disband(Query<With<Squad>> squads, muster::Links<const ChildOf> tree,
             ParallelCommands commands) {
  squads.each([&](Entity squad) {
    if (tree.sources(squad).empty()) {
      commands.destroy(squad);
    }
  });
}

void Marshal::execute(Query<const Health> units, Res<Tally> tally) {
  const float total = units.par_reduce(0.0F, [](const Health& health) { return health.points; });
  tally->mean_health = total / static_cast<float>(std::max<std::size_t>(units.count(), 1));
}

void Quartermaster::initialize(muster::Tasks tasks, Res<const Field> field, Res<Tally> tally,
                               Res<Random> random, Res<const Barracks> barracks,
                               Commands commands) {
  for (std::size_t army = 0; army < army_count; ++army) {
    tasks.start(reinforce(army, field, tally, random, barracks, commands));
  }
}

void Quartermaster::execute(Reader<Death> deaths, Res<Tally> tally) {
  for (const Death& death : deaths.read()) {
    --tally->standing[death.army];
    ++tally->fallen[death.army];
  }
}

} // namespace skirmish
