#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace skirmish {
namespace {

constexpr std::size_t squad_size = 8;
constexpr float square_metres_each = 9;
constexpr std::size_t losses_to_send_for = 32; // One part in so many.
constexpr int ticks_to_arrive = 15;
constexpr Vec2 column_reach{0.04F, 0.05F};

Vec2 on_field(const Field& field, Vec2 fraction) {
  return {field.size.x * fraction.x, field.size.y * fraction.y};
}

Entity design_squad(muster::World& world, Entity kind, const std::vector<Post>& posts) {
  const Entity squad = world.spawn(Squad{}, Position{});
  for (const Post& post : posts) {
    const Entity soldier =
        world.spawn(Position{}, Velocity{}, world.get<Soldier>(kind), world.get<Health>(kind),
                    world.get<Weapon>(kind), Target{}, post, Square{}, Recruit{});
    world.link<ChildOf>(soldier, squad);
  }
  world.make_prefab(squad);
  return squad;
}

/// `sink` is the world, or Commands. Returns the squads, of which the last may be more than was
/// asked.
std::vector<Entity> recruit(auto& sink, Entity prefab, std::size_t soldiers, Vec2 centre,
                            Vec2 reach, Random& random) {
  std::vector<Entity> squads =
      sink.instantiate_many((soldiers + squad_size - 1) / squad_size, prefab);
  for (const Entity squad : squads) {
    const Vec2 offset{random.between(-reach.x, reach.x), random.between(-reach.y, reach.y)};
    sink.set(squad, Position{centre + offset});
  }
  return squads;
}

// Saves and checkpoints leave tasks out, so this one keeps all that it knows in resources.
muster::Task reinforce(std::size_t army, Res<const Field> field, Res<Tally> tally,
                       Res<Random> random, Res<const Barracks> barracks, Commands commands) {
  for (;;) {
    co_await muster::until([&] { return tally->ticks_to_relief[army] == 1; });
    tally->ticks_to_relief[army] = 0;
    if (const std::vector<Entity>& kinds = barracks->squads[army]; !kinds.empty()) {
      const auto kind = static_cast<std::size_t>(random->between(0, 1024)) % kinds.size();
      const Vec2 edge{army == 0 ? 0.045F : 0.955F, random->between(0.05F, 0.95F)};
      tally->standing[army] +=
          squad_size * recruit(commands, kinds[kind], tally->missing(*field, army),
                               on_field(*field, edge), on_field(*field, column_reach), *random)
                           .size();
    }
  }
}

void check_regiment(const muster::World& world, const Regiment& regiment, std::size_t number) {
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) {
      throw std::runtime_error("regiment " + std::to_string(number) + " of the scene: " + rule);
    }
  };
  const auto is_fraction = [](Vec2 pair) {
    return pair.x >= 0 && pair.x <= 1 && pair.y >= 0 && pair.y <= 1;
  };
  const Entity kind = regiment.soldier;
  require(world.has<Soldier>(kind) && world.has<Health>(kind) && world.has<Weapon>(kind) &&
              world.has<muster::Prefab>(kind),
          "\"soldier\" must name a prefab with Soldier, Health and Weapon");
  require(world.get<Soldier>(kind).army < army_count, "\"army\" must be 0 or 1");
  require(world.get<Weapon>(kind).ammo <= Ammo::frost, "\"ammo\" must be 0, 1 or 2");
  require(is_fraction(regiment.centre) && is_fraction(regiment.reach),
          "\"centre\" and \"reach\" must be from 0 to 1");
  require(regiment.share > 0, "\"share\" must be at least 1");
}

} // namespace

Field field_for(std::size_t units) {
  constexpr float aspect = 1.6F;
  const float area = static_cast<float>(units) * square_metres_each;
  const float height = std::max(std::sqrt(area / aspect), 4 * weapon_range);
  return {{height * aspect, height}, {}};
}

void Marshal::prepare() {
  for (std::size_t number = 0; number < squad_size; ++number) {
    const std::size_t file = number / 4;
    posts_.push_back({{static_cast<float>(file) * 2, static_cast<float>(number % 4) * 2}});
  }
}

// A battle that was loaded has no regiments left to raise.
void Marshal::initialize(muster::World& world) const {
  const std::vector<Entity> orders = world.query<With<Regiment>>().entities();
  std::uint64_t shares_left = 0;
  for (std::size_t at = 0; at < orders.size(); ++at) {
    check_regiment(world, world.get<Regiment>(orders[at]), at + 1);
    shares_left += world.get<Regiment>(orders[at]).share;
  }

  Field& field = world.resource<Field>();
  std::map<Entity, Entity> squad_of_kind;
  std::uint64_t units_left = units_;
  for (const Entity order : orders) {
    const Regiment regiment = world.get<Regiment>(order);
    const std::size_t army = world.get<Soldier>(regiment.soldier).side();
    Entity& prefab = squad_of_kind[regiment.soldier];
    if (!prefab) {
      prefab = world.resource<Barracks>().squads[army].emplace_back(
          design_squad(world, regiment.soldier, posts_));
    }
    const auto size = static_cast<std::size_t>(units_left * regiment.share / shares_left);
    const std::vector<Entity> squads =
        recruit(world, prefab, size, on_field(field, regiment.centre),
                on_field(field, regiment.reach), world.resource<Random>());
    for (std::size_t made = squads.size() * squad_size; made > size; --made) {
      world.destroy(world.sources<ChildOf>(squads.back()).back());
    }
    world.resource<Tally>().standing[army] = field.full_strength[army] += size;
    units_left -= size;
    shares_left -= regiment.share;
    world.destroy(order);
  }
  const auto recruits = world.query<Position, const Post, Weapon, With<Recruit>>();
  take_posts(recruits);
  recruits.remove_all<Recruit>();
}

void take_posts(Recruits recruits) {
  recruits.each_parents_first<Position>(
      [](Entity entity, Position& place, const Post& post, Weapon& weapon, const Position* squad) {
        place = {(squad != nullptr ? *squad : Position{}) + post};
        weapon.reloading = Random(entity.bits()).between(0, 1);
      });
}

void deploy(Recruits recruits, CommandsFor<Recruit> commands) {
  take_posts(recruits);
  recruits.remove_all<Recruit>(commands);
}

void disband(Query<With<Squad>> squads, muster::LinksOf<const ChildOf> tree,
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

void Quartermaster::execute(Reader<Death> deaths, Res<Tally> tally, Res<const Field> field) {
  for (const Death& death : deaths.read()) {
    --tally->standing[death.army];
    ++tally->fallen[death.army];
  }
  for (std::size_t army = 0; army < army_count; ++army) {
    int& ticks = tally->ticks_to_relief[army];
    if (ticks > 1) {
      --ticks;
    } else if (tally->missing(*field, army) > field->full_strength[army] / losses_to_send_for) {
      ticks = ticks_to_arrive;
    }
  }
}

} // namespace skirmish
