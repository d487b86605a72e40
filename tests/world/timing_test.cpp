#include "support.hpp"

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(Queue);

TYPED_TEST(Queue, EveryOrderOfCallsEndsAsIfCalledOneByOne) {
  using T = Number<TypeParam::storage>;
  const std::vector<std::function<void(World&, Entity)>> calls{
      [](World& world, Entity entity) { world.add<T>(entity); },
      [](World& world, Entity entity) { world.remove<T>(entity); },
      [](World& world, Entity entity) { world.set(entity, T{7}); },
      [](World& world, Entity entity) { world.set(entity, Health{8}); },
      [](World& world, Entity entity) { world.remove<Health>(entity); }};
  const auto outcome = [&](const std::array<int, 5>& order, bool queued) {
    World world;
    const Entity entity = world.spawn(T{1});
    const auto play = [&] {
      for (const int call : order) {
        calls[call](world, entity);
      }
    };
    queued ? in_loop(world, play) : play();
    return std::pair(world.has<T>(entity) ? world.get<T>(entity).value : -1,
                     world.has<Health>(entity));
  };
  std::array order{0, 1, 2, 3, 4};
  EXPECT_EQ(outcome(order, true), std::pair(7, false));
  do {
    ASSERT_EQ(outcome(order, true), outcome(order, false));
  } while (std::ranges::next_permutation(order).found);
}

TYPED_TEST(Queue, ReadsSeeTheOldStateAndGetMutWritesAtOnce) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entity entity = world.spawn(T{1});
  Entity spawned;
  in_loop(world, [&] {
    world.set(entity, T{2});
    EXPECT_EQ(world.get<T>(entity).value, 1);
    world.get_mut<T>(entity).value = 3;
    EXPECT_EQ(world.get<T>(entity).value, 3);

    spawned = world.spawn(T{4});
    EXPECT_TRUE(world.alive(spawned));
    EXPECT_EQ(world.size(), 2U);
    EXPECT_FALSE(world.has<T>(spawned));
    EXPECT_ERROR(missing_component, world.get<T>(spawned));
    world.set(spawned, Health{5});
  });
  EXPECT_EQ(world.get<T>(entity).value, 2);
  EXPECT_EQ(world.get<T>(spawned).value + world.get<Health>(spawned).points, 9);
}

TYPED_TEST(Queue, ACallOnAnEntityThatDiedIsDroppedWithItsValue) {
  using T = Counted<TypeParam::storage>;
  World world;
  const Entity entity = world.spawn();
  Entity copy;
  in_loop(world, [&] {
    world.destroy(entity);
    world.set(entity, T(1));
    copy = world.clone(entity);
    EXPECT_EQ(Witness::living.size(), 1U);
  });
  EXPECT_EQ(Witness::living.size(), 0U);
  EXPECT_FALSE(world.alive(copy));
  EXPECT_EQ(world.size(), 0U);
}

TEST(Queue, IsAppliedWhenALoopEndsByAnException) {
  World world;
  const Entity entity = world.spawn(Health{});
  EXPECT_THROW(world.query<Health>().each([&](Health&) {
    world.add<Frozen>(entity);
    world.enable<Position>(entity, false);
    throw std::logic_error("the user's");
  }),
               std::logic_error);
  EXPECT_TRUE(world.has<Frozen>(entity));
  world.add<Position>(entity); // The queue's own error is not this call's.
  EXPECT_ERROR(missing_component, world.flush());
  EXPECT_NO_THROW(world.flush());
}

TEST(Queue, AFailedCallIsSkippedAndTheFirstErrorComesLast) {
  World world;
  const Entity entity = world.spawn(std::make_unique<int>());
  Entity copy;
  EXPECT_ERROR(not_copyable, in_loop(world, [&] {
                 copy = world.clone(entity);
                 world.enable<Position>(entity, false);
                 world.add<Frozen>(entity);
               }));
  EXPECT_FALSE(world.alive(copy));
  EXPECT_TRUE(world.has<Frozen>(entity));
  EXPECT_NO_THROW(world.flush());
}

TEST(Queue, TheErrorOfARangeLoopThatWasLeftComesFromFlush) {
  World world;
  const Entity doomed = world.spawn(Health{});
  world.destroy_later(doomed);
  for (auto [entity, health] : world.query<Health>()) {
    world.enable<Position>(entity, false);
    break;
  }
  EXPECT_ERROR(missing_component, world.flush());
  EXPECT_FALSE(world.alive(doomed));
}

TEST(Queue, ABatchTakesTheMatchesAtItsTurn) {
  World world;
  const Entity early = world.spawn(Health{});
  Entity middle;
  Entity late;
  in_loop(world, [&] {
    world.remove<Health>(early);
    middle = world.spawn(Health{});
    world.query<Health>().add_all<Frozen>();
    late = world.spawn(Health{});
  });
  EXPECT_EQ(world.query<Frozen>().entities(), Entities{middle});
}

TEST(Queue, UpkeepIsRefusedInLoopsHooksAndSystems) {
  World world;
  int places = 0;
  const auto try_all = [&] {
    ++places;
    EXPECT_ERROR(during_iteration, world.flush());
    EXPECT_ERROR(during_iteration, world.compact());
    EXPECT_ERROR(during_iteration, world.clear());
    EXPECT_ERROR(during_iteration, world.dispose());
  };
  world.on_add<Health>([&](Entity, const Health&) { try_all(); });
  world.spawn(Health{});
  world.query<Health>().each([&](Health&) { try_all(); });
  Pipeline pipeline{world};
  pipeline.add("system", [&](World&) { try_all(); });
  pipeline.run(0);
  EXPECT_EQ(places, 3);
  EXPECT_EQ(world.size(), 1U);
}

} // namespace
} // namespace test
