#include "model/property.hpp"
#include "snapshot/saves.hpp"

#include <muster/json.hpp>

#include <map>

namespace test {
namespace {

unsigned any_seed() { return static_cast<unsigned>(*below(1'000'000)); }

void require_same_future(World& one, World& other) {
  for (int round = 0; round < 3; ++round) {
    RC_ASSERT(game::describe(one) == game::describe(other));
    RC_ASSERT(checksum(one) == checksum(other));
    RC_ASSERT(!diff(one, other));
    const unsigned seed = any_seed();
    game::play(one, seed, 50);
    game::play(other, seed, 50);
  }
}

World random_world(bool stable_rows) {
  World world = game::make_world({.stable_rows = stable_rows});
  game::play(world, any_seed(), *below(400));
  return world;
}

TEST(SaveModel, ALoadedWorldHasTheSameFuture) {
  EXPECT_TRUE(check_property([] {
    const bool stable_rows = *below(3) == 0;
    World original = random_world(stable_rows);
    World loaded = random_world(stable_rows);
    const Bytes bytes = save(original, {.compression = *below(2)});
    RC_ASSERT(load(loaded, bytes).has_value());
    RC_ASSERT(save(loaded) == save(original));
    require_same_future(original, loaded);
  }));
}

TEST(SaveModel, NothingIsLostThroughJsonOrAProgramWithoutTheTypes) {
  EXPECT_TRUE(check_property([] {
    World original = random_world(false);
    World ignorant;
    RC_ASSERT(load(ignorant, save(original)).has_value());
    RC_ASSERT(save(ignorant) == save(original));
    const std::string text = save_json(ignorant);
    RC_ASSERT(text == save_json(original));
    World loaded = random_world(false);
    RC_ASSERT(load_json(loaded, text).has_value());
    RC_ASSERT(save(loaded) == save(original));
    require_same_future(original, loaded);
  }));
}

TEST(SaveModel, ARingOfCheckpointsRestoresEveryState) {
  EXPECT_TRUE(check_property([] {
    World world = random_world(false);
    std::array<Checkpoint, 3> ring;
    std::array<std::pair<std::string, Bytes>, 3> expected;
    for (int round = 0; round < 16; ++round) {
      const auto at = static_cast<std::size_t>(*below(3));
      if (expected[at].second.empty() || *below(2) == 0) {
        checkpoint(world, ring[at]);
        expected[at] = {game::describe(world), save(world)};
      } else if (*below(6) == 0) {
        RC_ASSERT(load(world, expected[at].second).has_value());
      } else {
        rollback(world, ring[at]);
        RC_ASSERT(game::describe(world) == expected[at].first);
        RC_ASSERT(save(world) == expected[at].second);
      }
      game::play(world, any_seed(), *below(2) == 0 ? *below(3) : *below(60));
    }
    checkpoint(world, ring[0]);
    World twin = random_world(false);
    rollback(twin, ring[0]);
    require_same_future(world, twin);
  }));
}

template <class T, class Key> void require_exact_reports(Key key) {
  World world = random_world(false);
  const auto values = [&] {
    std::map<Entity, decltype(key(T{}))> all;
    world.query<const T, IncludeDisabled>().each(
        [&](Entity entity, const T& value) { all[entity] = key(value); });
    return all;
  };
  Checkpoint past;
  checkpoint(world, past);
  const Bytes bytes = save(world);
  game::play(world, any_seed(), *below(150));
  const auto watch = world.watch<const T, IncludeDisabled>();
  const auto window = world.query<Changed<T>, IncludeDisabled>();
  const auto removed = world.removed<T>();
  watch.read();
  window.advance();

  const auto before = values();
  *below(2) == 0 ? rollback(world, past) : void(*load(world, bytes));
  const auto after = values();
  std::set<Entity> entered;
  std::set<Entity> exited;
  std::set<Entity> changed;
  for (const auto& [entity, value] : after) {
    before.contains(entity) ? (before.at(entity) != value ? void(changed.insert(entity)) : void())
                            : void(entered.insert(entity));
  }
  for (const auto& [entity, value] : before) {
    after.contains(entity) ? void() : void(exited.insert(entity));
  }
  const auto set_of = [](const auto& range) {
    return std::set<Entity>(range.begin(), range.end());
  };
  const WatchReport changes = watch.read();
  RC_ASSERT(set_of(changes.entered) == entered);
  RC_ASSERT(set_of(changes.exited) == exited);
  RC_ASSERT(set_of(changes.changed) == changed);
  changed.merge(entered);
  RC_ASSERT(set_of(window.entities()) == changed);
  for (const auto& removal : removed.read()) {
    RC_ASSERT(exited.erase(removal.entity) == 1U);
    RC_ASSERT(key(removal.value) == before.at(removal.entity));
  }
  RC_ASSERT(exited.empty());
}

TEST(SaveModel, ReadersHearExactlyWhatARollbackOrLoadChanges) {
  EXPECT_TRUE(check_property([] {
    require_exact_reports<game::Place>([](const game::Place& place) {
      return std::pair(std::bit_cast<int>(place.x), std::bit_cast<int>(place.y));
    });
    require_exact_reports<game::Heat>([](const game::Heat& heat) { return heat.degrees; });
    require_exact_reports<game::Note>([](const game::Note& note) { return note.text; });
  }));
}

TEST(SaveModel, UnloadedEntitiesComeBackAsTheyWere) {
  EXPECT_TRUE(check_property([] {
    World world = random_world(false);
    world.flush();
    Entities chosen = game::everyone(world);
    std::erase_if(chosen, [step = *below(3) + 1](Entity entity) {
      return entity.index() % 3 >= static_cast<unsigned>(step);
    });
    const auto state = [&] {
      std::map<Entity, std::string> all;
      for (const Entity entity : game::everyone(world)) {
        std::ostringstream out;
        game::describe_values(world, entity, out);
        out << world.enabled(entity) << world.target<ChildOf>(entity).bits()
            << world.target<game::Wed>(entity).bits() << ' '
            << world.targets<game::Likes>(entity).size() << ' ' << world.referrers(entity).size();
        all[entity] = out.str();
      }
      return all;
    };
    const auto before = state();
    const Bytes bytes = save(world, chosen);
    const std::string text = save_json(world, chosen);
    unload(world, chosen);
    RC_ASSERT(world.size() == before.size() - chosen.size());
    const bool binary = *below(2) == 0;
    RC_ASSERT((binary ? load(world, bytes).has_value() : load_json(world, text).has_value()));
    RC_ASSERT(state() == before);
    RC_ASSERT(load(world, bytes).has_value());
    RC_ASSERT(state() == before);
  }));
}

} // namespace
} // namespace test
