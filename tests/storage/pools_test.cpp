#include "support.hpp"

namespace test {
namespace {

struct Trail {
  static constexpr Traits traits{.storage = Storage::sparse};
  void reset() { points.clear(); }
  std::vector<int> points;
  Witness witness{};
};
struct Route {
  static constexpr Traits traits{.storage = Storage::sparse};
  void reset() { points.clear(); }
  std::vector<int> points;
};

TEST(Pools, ARecycledValueKeepsItsBuffersAndAWarmPoolAllocatesNothing) {
  CheckedMemory memory;
  World world{{.memory = &memory}};
  const Entity entity = world.spawn(Route{std::vector<int>(100)});
  const int* buffer = world.get<Route>(entity).points.data();
  const std::size_t warm = memory.allocations;
  world.remove<Route>(entity);
  world.add<Route>(entity);
  EXPECT_TRUE(world.get<Route>(entity).points.empty());
  world.remove<Route>(entity);
  const Route shorter{{1, 2}};
  world.set(entity, shorter);
  EXPECT_EQ(world.get<Route>(entity).points, shorter.points);
  EXPECT_EQ(world.get<Route>(entity).points.data(), buffer);
  EXPECT_EQ(memory.allocations, warm);
}

TEST(Pools, CanBeSizedAndTurnedOff) {
  World world;
  world.pool<Trail>({.size = 3});
  EXPECT_EQ(Witness::living.size(), 3U);
  for (const Entity entity : world.spawn_many(5)) {
    world.add<Trail>(entity);
  }
  world.clear({.compact = false});
  EXPECT_EQ(Witness::living.size(), 5U);
  world.compact();
  EXPECT_EQ(Witness::living.size(), 3U);
  world.pool<Trail>({.recycle = false});
  world.destroy(world.spawn(Trail{}));
  EXPECT_EQ(Witness::living.size(), 0U);
  world.pool<Trail>({.size = 1});
  world.dispose();
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Pools, AUsersOwnSuppliesEveryValue) {
  struct OneRoute final : ObjectPool<Route> {
    Route& acquire() override {
      return std::exchange(lent, true) ? throw std::length_error("no more") : route;
    }
    void release(Route& /*value*/) noexcept override { lent = false; }
    Route route;
    bool lent = false;
  } pool;
  World world;
  world.pool<Route>({.custom = &pool});
  const Entity entity = world.spawn(Route{{4}});
  EXPECT_EQ(&world.get<Route>(entity), &pool.route);
  EXPECT_EQ(pool.route.points, std::vector{4});
  EXPECT_THROW(world.clone(entity), std::length_error);
  EXPECT_ERROR(bad_argument, world.pool<Route>({}));
  world.dispose();
  EXPECT_FALSE(pool.lent);
}

TEST(Archetypes, AreListedReservedAndShrunkOneByOne) {
  CheckedMemory memory;
  World world{{.memory = &memory}};
  world.reserve<Health, Position>(5000);
  world.reserve<Health>(100);
  const std::size_t reserved = memory.allocations;
  for (int count = 0; count < 5000; ++count) {
    world.spawn(Health{}, Position{});
  }
  EXPECT_EQ(memory.allocations, reserved);
  EXPECT_EQ(world.memory().archetypes[0].chunks[1].entities, 5000U - 4096);
  world.clear({.compact = false});
  world.shrink<Position, Health>();
  EXPECT_EQ(world.memory().archetypes[0].capacity, 0U);
  EXPECT_GE(world.memory().archetypes[1].capacity, 100U);
  EXPECT_EQ(world.components(world.spawn(Position{}, Frozen{})),
            (std::vector<std::string_view>{"test::Frozen", "test::Position"}));
}

} // namespace
} // namespace test
