#include "support.hpp"

#include <unordered_set>

namespace test {
namespace {

TEST(Entity, SplitsItsBitsIntoIndexAndGeneration) {
  static_assert(sizeof(Entity) == 8);
  constexpr Entity entity = Entity::from_bits(0x0000'0003'0000'000cU);
  EXPECT_EQ(entity.index(), 12U);
  EXPECT_EQ(entity.generation(), 3U);
  EXPECT_EQ(entity.bits(), 0x0000'0003'0000'000cU);
}

TEST(Entity, OnlyTheNullHandleIsFalse) {
  World world;
  EXPECT_TRUE(world.spawn());
  EXPECT_FALSE(Entity{});
  EXPECT_FALSE(world.alive(Entity{}));
}

TEST(Entity, IsOrderedAndHashable) {
  World world;
  const Entities entities = world.spawn_many(100);
  EXPECT_EQ(std::set(entities.begin(), entities.end()).size(), 100U);
  EXPECT_EQ(std::unordered_set(entities.begin(), entities.end()).size(), 100U);
}

} // namespace
} // namespace test
