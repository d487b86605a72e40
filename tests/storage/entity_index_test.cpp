#include "support.hpp"

namespace test {
namespace {

TEST(EntityIndex, ASlotRetiresWhenItsGenerationRunsOut) {
  World world;
  limits_of(world).generation = 3;
  Entities issued;
  for (int count = 0; count < 10; ++count) {
    issued.push_back(count % 2 == 0 ? world.spawn() : world.spawn_many(1).front());
    EXPECT_EQ(issued.back().index(), count / 3);
    EXPECT_EQ(issued.back().generation(), 1 + (count % 3));
    world.destroy(issued.back());
  }
  world.spawn_many(10);
  EXPECT_TRUE(std::ranges::none_of(issued, [&](Entity entity) { return world.alive(entity); }));
}

TEST(EntityIndex, TheEntityLimitIsAnErrorThatChangesNothing) {
  World world{{.capacity = 0}};
  limits_of(world).entities = 5;
  limits_of(world).generation = 2;
  const Entities entities = world.spawn_many(4, Health{});
  EXPECT_ERROR(limit, world.spawn_many(2, Health{}));
  EXPECT_ERROR(limit, world.spawn_many(SIZE_MAX, Health{}));
  world.spawn(Health{});
  EXPECT_ERROR(limit, world.spawn(Health{}));
  EXPECT_ERROR(limit, world.clone(entities[0]));
  in_loop(world, [&] { EXPECT_ERROR(limit, world.spawn(Health{})); });
  EXPECT_EQ(world.query<Health>().count(), 5U);

  world.destroy(entities[0]);
  world.destroy(world.spawn()); // The slot's last generation.
  EXPECT_ERROR(limit, world.spawn());
  EXPECT_EQ(world.size(), 4U);
  EXPECT_ERROR(limit, World({.capacity = SIZE_MAX}));
}

TEST(EntityIndex, TheChunkLimitIsAnErrorThatChangesNothing) {
  World world;
  limits_of(world).chunks = 1;
  const Entity entity = world.spawn(Health{3});
  EXPECT_ERROR(limit, world.add<Position>(entity));
  EXPECT_ERROR(limit, world.spawn(Position{}));
  EXPECT_EQ(world.size(), 1U);
  EXPECT_EQ(world.get<Health>(entity).points, 3);
}

TEST(EntityIndex, AHandleThatWasNeverIssuedIsDead) {
  World world;
  const Entities entities = world.spawn_many(3, Health{});
  world.destroy(entities[1]);
  for (const std::uint64_t bits : {entities[1].bits() + (std::uint64_t{1} << 32),
                                   entities[2].bits() + 1, std::uint64_t{2}, ~std::uint64_t{0}}) {
    const Entity forged = Entity::from_bits(bits);
    EXPECT_FALSE(world.alive(forged));
    EXPECT_FALSE(world.has<Health>(forged));
    world.destroy(forged);
  }
  EXPECT_EQ(world.size(), 2U);
}

TEST(EntityIndex, HoldsTenMillionEntities) {
  constexpr std::size_t count = 10'000'000;
  World world;
  const Entities entities = world.spawn_many(count, Health{2});
  world.destroy(entities[17]);
  world.set(entities.back(), Health{5});
  world.flush();
  std::size_t sum = 0;
  world.query<const Health>().each([&](const Health& health) { sum += health.points; });
  EXPECT_EQ(sum, (2 * (count - 2)) + 5);
  EXPECT_EQ(world.get<Health>(entities.back()).points, 5);
}

SUITE_FOR_EACH_STORAGE(StaleHandle);

TYPED_TEST(StaleHandle, LeavesTheNewOwnerUntouched) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entity stale = world.spawn(T{1});
  world.destroy(stale);
  const Entity owner = world.spawn(T{2});
  ASSERT_EQ(owner.index(), stale.index());

  const std::vector<std::function<void()>> edits{
      [&] { world.set(stale, T{3}); },     [&] { world.add<T>(stale); },
      [&] { world.remove<T>(stale); },     [&] { world.enable<T>(stale, false); },
      [&] { world.enable(stale, false); }, [&] { world.clone(stale); }};
  for (const auto& edit : edits) {
    EXPECT_EQ(code_of(edit), Errc::dead_entity);
    in_loop(world, edit);
  }
  EXPECT_ERROR(dead_entity, world.get<T>(stale));
  EXPECT_ERROR(dead_entity, world.get_mut<T>(stale));
  EXPECT_ERROR(dead_entity, world.query<T>().template get<T>(stale));
  EXPECT_FALSE(world.has<T>(stale) || world.enabled<T>(stale) || world.enabled(stale));
  EXPECT_EQ(world.try_get<T>(stale), nullptr);
  EXPECT_EQ(world.try_get_mut<T>(stale), nullptr);
  EXPECT_FALSE(world.query<T>().contains(stale));
  world.destroy(stale);
  world.destroy_later(stale);
  in_loop(world, [&] { world.destroy(stale); });
  world.flush();

  EXPECT_EQ(world.size(), 1U);
  EXPECT_EQ(world.query<T>().entities(), Entities{owner});
  EXPECT_EQ(world.get<T>(owner).value, 2);
}

} // namespace
} // namespace test
