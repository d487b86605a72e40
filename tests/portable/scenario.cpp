// A game of integers that must come out the same on every platform.
//
//   scenario [OUT [IN...]]
//
// It prints a hash of the world after 40 ticks, and one after 80. With saves built in, it saves to
// OUT after 40, and must reach the same world after 80 from each IN.

#ifdef SCENARIO_SAVES
#include <muster/json.hpp>
#endif
#include <muster/muster.hpp>

#include <cstdio>

using namespace muster;

namespace colony {

struct Cell {
  static constexpr Traits traits{.layout = Layout::fields};
  std::int32_t x = 0, y = 0;
};
struct Ant {
  char caste = 0;
  std::uint64_t seed = 0;
  std::int16_t food = 0;
  Ref rival{};
};
struct Diary {
  static constexpr Traits traits{.storage = Storage::sparse};
  std::string name;
  std::vector<std::optional<std::uint8_t>> days;
  Interned motto;
};
struct Asleep {};
struct Queen {
  static constexpr Traits traits{.storage = Storage::table};
};
struct Feeds {
  static constexpr LinkTraits link{.many = true};
  std::int64_t crumbs = 0;
};
struct Births {
  std::uint32_t count = 0;
};

} // namespace colony

namespace {

using namespace colony;

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0xd6e8'feb8'6659'fd93U;
  return hash ^ (hash >> 32);
}

void wander(Query<Cell, Ant, Without<Asleep>> ants, ParallelCommands commands,
            Writer<Entity> born) {
  ants.par_each(
      [&](Entity entity, Cell& cell, Ant& ant) {
        ant.seed = mix(ant.seed, entity.bits());
        cell.x += static_cast<std::int32_t>(ant.seed % 7) - 3;
        cell.y -= cell.x / 5;
        ant.food = static_cast<std::int16_t>(ant.food + 1 - (cell.y % 3));
        const std::uint64_t fate = (ant.seed >> 8) % 200;
        if (fate < 4) {
          commands.link<ChildOf>(
              commands.spawn(cell, Ant{static_cast<char>(ant.seed), ant.seed + 1, 0, entity}),
              entity);
          born.emit(entity);
        } else if (fate < 7) {
          commands.destroy_later(entity);
        } else if (fate < 12) {
          fate == 7 ? commands.add<Queen>(entity) : commands.add<Asleep>(entity);
        } else if (fate < 20 && ant.rival) {
          commands.link(entity, Entity(ant.rival), Feeds{cell.y * std::int64_t{1'000'000'007}});
        }
      },
      {.grain = 256});
}

void record(World& world, Reader<Entity> born, Time time) {
  for (const Entity parent : born.read()) {
    const std::uint32_t number = ++world.resource<Births>().count;
    world.set(parent, Diary{"ant " + std::to_string(number),
                            {static_cast<std::uint8_t>(time.tick), {}},
                            world.strings().intern("f\xc3\xbcr " + std::to_string(number % 5))});
  }
  if (time.tick % 9 == 0) {
    world.query<With<Asleep>, Without<Queen>>().remove_all<Asleep>();
  }
}

World make_world(unsigned threads) {
  World world{{.threads = threads}};
  world.declare<Cell, Ant, Diary, Asleep, Queen, Feeds, Births>();
  world.set_resource(Births{});
  return world;
}

/// Returns a hash of the world, in the order of its rows.
std::uint64_t play(World& world, std::uint64_t first_tick) {
  Pipeline pipeline{world, {.stages = {"wander", "record"}}};
  pipeline.add("wander", wander, {.stage = "wander"});
  pipeline.add("record", record, {.stage = "record"});
  pipeline.set_clock({.tick = first_tick});
  for (int tick = 0; tick < 40; ++tick) {
    pipeline.run(1);
  }
  std::uint64_t hash = world.resource<Births>().count;
  for (auto [entity, cell, ant, diary] :
       world.query<const Cell, const Ant, Optional<const Diary>>()) {
    for (const std::uint64_t part :
         {entity.bits(), static_cast<std::uint64_t>(cell.y + ant.food), ant.seed,
          ant.rival.previous().bits(), std::uint64_t{diary != nullptr ? diary->name.size() : 0}}) {
      hash = mix(hash, part);
    }
    for (const Entity feeder : world.sources<Feeds>(entity)) {
      hash = mix(hash, static_cast<std::uint64_t>(world.get<Feeds>(feeder, entity).crumbs));
    }
  }
  return hash;
}

} // namespace

int main([[maybe_unused]] int count, [[maybe_unused]] char** arguments) {
  World world = make_world(3);
  world.spawn_many(10'000, [](std::size_t row) { return std::tuple{Cell{}, Ant{.seed = row}}; });
  const std::uint64_t half = play(world, 0);
#ifdef SCENARIO_SAVES
  if (count > 1 && (!save_file(world, arguments[1], {.compression = 3}) ||
                    !save_json_file(world, arguments[1] + std::string(".json")))) {
    return 1;
  }
#endif
  const std::uint64_t whole = play(world, 40);
  std::printf("hashes %016llx %016llx\n", static_cast<unsigned long long>(half),
              static_cast<unsigned long long>(whole));
#ifdef SCENARIO_SAVES
  std::printf("checksum %016llx\n", static_cast<unsigned long long>(checksum(world)));
  for (int at = 2; at < count; ++at) {
    World loaded = make_world(1);
    const std::string path = arguments[at];
    path.ends_with(".json") ? void(*load_json_file(loaded, path)) : void(*load_file(loaded, path));
    if (play(loaded, 40) != whole || checksum(loaded) != checksum(world)) {
      std::printf("%s leads to another world\n", arguments[at]);
      return 1;
    }
  }
#endif
}
