#include "support.hpp"

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(Edits);

TYPED_TEST(Edits, AddSetAndRemove) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entity entity = world.spawn(Position{1, 2});
  EXPECT_ERROR(missing_component, world.get<T>(entity));
  EXPECT_ERROR(missing_component, world.enable<T>(entity, false));
  world.remove<T>(entity);
  world.set(entity, T{5});
  world.add<T>(entity);
  EXPECT_EQ(world.get<T>(entity).value, 5);
  world.get_mut<T>(entity).value = 6;
  EXPECT_EQ(world.try_get<T>(entity)->value, 6);
  world.remove<T>(entity);
  EXPECT_EQ(world.try_get_mut<T>(entity), nullptr);
  world.add<T>(entity);
  EXPECT_EQ(world.get<T>(entity).value, 0);
  EXPECT_EQ(world.get<Position>(entity).y, 2);
}

TYPED_TEST(Edits, ACloneHasItsOwnValuesAndTheSameSwitches) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entity original = world.spawn(T{3}, Frozen{}, Health{4});
  world.enable<T>(original, false);
  world.enable(original, false);
  const Entity copy = world.clone(original);
  world.get_mut<T>(original).value = 9;
  EXPECT_EQ(world.get<T>(copy).value, 3);
  EXPECT_TRUE(world.enabled<Frozen>(copy) && world.enabled<Health>(copy));
  EXPECT_FALSE(world.enabled<T>(copy) || world.enabled(copy));
}

TYPED_TEST(Edits, SpawnManyFillsHolesAndThenGrows) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities first = world.spawn_many(300, T{1}, Position{1, 1});
  for (std::size_t row = 0; row < first.size(); row += 1 + (row % 5)) {
    world.destroy(first[row]);
  }
  const std::size_t kept = world.size();
  const Entities second = world.spawn_many(9000, T{2}, Position{2, 2});
  EXPECT_TRUE(world.spawn_many(0, T{}).empty());
  for (const Entity entity : second) {
    ASSERT_EQ(world.get<T>(entity).value + world.get<Position>(entity).y, 4);
  }
  std::size_t sum = 0;
  world.query<const T>().each([&](const T& number) { sum += number.value; });
  EXPECT_EQ(sum, kept + 18'000);
}

TYPED_TEST(Edits, BatchEditsReachEveryMatchAndNoOther) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities all = world.spawn_many(300, Health{});
  for (std::size_t row = 0; row < all.size(); row += 3) {
    world.add<Frozen>(all[row]);
  }
  world.set(all[0], T{9});
  world.set(all[1], T{8});
  const auto frozen = world.query<With<Frozen>>();
  const auto sum = [&] {
    int total = 0;
    world.query<const T>().each([&](const T& number) { total += number.value; });
    return total;
  };
  frozen.template enable_all<T>(false);
  EXPECT_EQ(sum(), 8);
  frozen.template add_all<T>();
  EXPECT_EQ(world.query<T>().count(), 100U);
  frozen.template enable_all<T>(true);
  EXPECT_EQ(sum(), 17);
  frozen.set_all(T{2});
  EXPECT_EQ(sum(), 208);
  frozen.template remove_all<T>();
  EXPECT_EQ(sum(), 8);
  frozen.destroy_all();
  EXPECT_EQ(world.size(), 200U);
}

TEST(World, ASlotLeadsToItsLiveOwner) {
  World world({.capacity = 2000});
  world.destroy(world.spawn());
  EXPECT_EQ(world.entity_at(0), Entity{});
  const Entity entity = world.spawn();
  world.destroy_later(entity);
  EXPECT_EQ(world.entity_at(0), entity);
  EXPECT_EQ(world.entity_at(1), Entity{});
  EXPECT_EQ(world.memory().pending_destroys, 1U);
  EXPECT_GE(world.memory().slots, 2000U);
}

TEST(World, DestroyLaterWaitsForFlush) {
  World world;
  const Entity entity = world.spawn(Health{});
  world.destroy_later(entity);
  world.destroy_later(entity);
  EXPECT_EQ(world.query<Health>().count(), 1U);
  world.flush();
  EXPECT_FALSE(world.alive(entity));
  EXPECT_EQ(world.size(), 0U);
}

TEST(World, ResourcesAreFoundByTypeAndName) {
  World world;
  EXPECT_ERROR(missing_resource, world.resource<Health>());
  const Health* address = &world.set_resource(Health{1});
  world.set_resource(Health{2}, "boss");
  world.set_resource(Health{3});
  EXPECT_EQ(&world.resource<Health>(), address);
  EXPECT_EQ(address->points, 3);
  EXPECT_EQ(std::as_const(world).resource<Health>("boss").points, 2);
  EXPECT_TRUE(world.has_resource<Health>("boss"));
  EXPECT_FALSE(world.has_resource<Health>("bos") || world.has_resource<Position>());
  EXPECT_STREQ(error_of([&] { (void)world.resource<Health>("bos"); })->what(),
               "muster: resource<test::Health>(\"bos\"): there is no such resource; call "
               "set_resource first");
  world.clear();
  EXPECT_TRUE(world.has_resource<Health>());
}

TEST(World, ALoopInOneWorldQueuesNothingInAnother) {
  World first;
  World second;
  first.spawn(Health{});
  first.query<Health>().each(
      [&](Health&) { EXPECT_TRUE(second.has<Health>(second.spawn(Health{}))); });
  EXPECT_EQ(first.size(), 1U);
}

} // namespace
} // namespace test
