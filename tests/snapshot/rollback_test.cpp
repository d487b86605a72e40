#include "snapshot/saves.hpp"

#include <memory>

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(Rollback);

TYPED_TEST(Rollback, RestoresValuesOfUndeclaredTypesAndRunsNoHook) {
  using T = Counted<TypeParam::storage>;
  {
    World world;
    const Entities entities = world.spawn_many(3, T(1));
    Checkpoint point;
    checkpoint(world, point);
    world.destroy(entities[0]);
    world.set(entities[1], T(2));
    world.flush();
    const Entity later = world.spawn(T(3));
    int hooks = 0;
    world.on_add<T>([&](Entity /*entity*/, const T& /*value*/) { ++hooks; });
    world.on_remove<T>([&](Entity /*entity*/, const T& /*value*/) { ++hooks; });

    rollback(world, point);
    EXPECT_EQ(hooks, 0);
    EXPECT_FALSE(world.alive(later));
    EXPECT_EQ(world.query<T>().entities(), entities);
    world.query<const T>().each([](const T& value) { EXPECT_EQ(value.checked(), 1); });
  }
  EXPECT_TRUE(Witness::living.empty());
}

TYPED_TEST(Rollback, CopiesOnlyTheChunksThatWereWritten) {
  using T = Counted<TypeParam::storage>;
  World world;
  const Entities entities = world.spawn_many(20'000, T(1));
  Checkpoint point;
  checkpoint(world, point);
  world.get_mut<T>(entities.back()).value = 2;
  Witness::copies = 0;
  checkpoint(world, point);
  world.get_unmarked<T>(entities.back()).value = 3;
  rollback(world, point);
  EXPECT_EQ(world.get<T>(entities.back()).value, 2);
  EXPECT_LE(Witness::copies, 2 * 4096);
}

TYPED_TEST(Rollback, SeesAWriteThroughAReferenceFromBeforeTheCheckpoint) {
  using T = Number<TypeParam::storage>;
  for (const bool stable_rows : {false, true}) {
    World world({.stable_rows = stable_rows});
    const Entity entity = world.spawn(T{1});
    Checkpoint point;
    for (int round = 1; round < 4; ++round) {
      T& held = world.get_mut<T>(entity);
      stable_rows || TypeParam::storage == Storage::sparse ? world.flush() : void();
      checkpoint(world, point);
      held.value = round + 1;
      checkpoint(world, point);
      held.value = -1;
      rollback(world, point);
      EXPECT_EQ(world.get<T>(entity).value, round + 1);
    }
  }
}

TYPED_TEST(Rollback, ACopyThatThrowsChangesNothing) {
  using T = Counted<TypeParam::storage>;
  World world;
  const Entities entities = world.spawn_many(4, T(1));
  Checkpoint point;
  checkpoint(world, point);
  world.query<T>().each([](T& value) { value.value = 2; });
  world.destroy(entities[0]);
  for (int step = 0; step < 4; ++step) {
    Witness::fuse.arm(step);
    EXPECT_THROW(rollback(world, point), Witness::Failure);
    EXPECT_EQ(world.size(), 3U);
    EXPECT_EQ(world.get<T>(entities[3]).checked(), 2);
  }
  rollback(world, point);
  EXPECT_EQ(world.get<T>(entities[0]).checked(), 1);
}

TEST(Checkpoints, SurvivorsKeepTransientValuesAndSparseAddresses) {
  World world = game::make_world();
  const Entity entity = world.spawn(game::Note{"before", {}});
  const game::Note* address = &world.get<game::Note>(entity);
  Checkpoint point;
  checkpoint(world, point);
  world.add<game::Place>(entity);
  world.set(entity, game::Cache{"mesh"});
  world.get_mut<game::Note>(entity).text = "after";
  world.spawn(game::Cache{"lost"});

  rollback(world, point);
  EXPECT_FALSE(world.has<game::Place>(entity));
  EXPECT_EQ(world.get<game::Cache>(entity).text, "mesh");
  EXPECT_EQ(world.query<game::Cache>().count(), 1U);
  EXPECT_EQ(&world.get<game::Note>(entity), address);
  EXPECT_EQ(address->text, "before");
}

TEST(Checkpoints, SystemsKeepTheirResourcesAcrossARollback) {
  World world = game::make_world();
  world.set_resource(game::Score{});
  Pipeline pipeline(world);
  pipeline.add("score", [](Res<game::Score> score) { ++score->points; });
  Checkpoint point;
  pipeline.run(0);
  checkpoint(world, point);
  pipeline.run(0);
  pipeline.run(0);
  rollback(world, point);
  pipeline.run(0);
  EXPECT_EQ(world.resource<game::Score>().points, 2);
}

TEST(Checkpoints, MisuseIsNamed) {
  World world;
  Checkpoint point;
  EXPECT_ERROR(bad_argument, rollback(world, point));
  checkpoint(world, point);
  in_loop(world, [&] { EXPECT_ERROR(during_iteration, rollback(world, point)); });
  world.spawn(std::make_unique<int>(1));
  EXPECT_ERROR(not_copyable, checkpoint(world, point));
  rollback(world, point);
  EXPECT_EQ(world.size(), 0U);
}

TEST(Checkpoints, OneOutlivesItsWorld) {
  Checkpoint point;
  std::string expected;
  {
    CheckedMemory memory;
    World world = game::make_world({.memory = &memory});
    game::play(world, 8, 200);
    checkpoint(world, point);
    expected = game::describe(world);
  }
  World world = game::make_world();
  rollback(world, point);
  EXPECT_EQ(game::describe(world), expected);
}

} // namespace
} // namespace test
