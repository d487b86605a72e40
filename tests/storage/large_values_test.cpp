#include "support.hpp"

namespace test {
namespace {

template <Storage Where, bool Transient, std::size_t Size> struct Slab {
  static constexpr Traits traits{.storage = Where, .transient = Transient};
  std::array<std::uint8_t, Size> bytes{};
};

/// Gives 25 of 100,000 entities a value of 64 KB.
void expect_little_memory(World& world, const std::function<void(Entity)>& add) {
  const Entities all = world.spawn_many(100'000, Position{});
  const std::size_t before = world.memory().total;
  for (std::size_t at = 0; at < all.size(); at += 4000) {
    add(all[at]);
  }
  EXPECT_LT(world.memory().total - before, std::size_t{3} << 20);
}

TEST(LargeValues, MemoryFollowsTheValuesOfABitmapType) {
  World world;
  expect_little_memory(
      world, [&](Entity entity) { world.add<Slab<Storage::bitmap, false, 1 << 16>>(entity); });
}

TEST(LargeValues, MemoryFollowsTheValuesOfATransientType) {
  World world;
  expect_little_memory(
      world, [&](Entity entity) { world.add<Slab<Storage::automatic, true, 1 << 16>>(entity); });
}

TEST(LargeValues, MemoryFollowsTheValuesOfARuntimeType) {
  for (const Traits& options : {Traits{.name = "Slab", .storage = Storage::bitmap},
                                Traits{.name = "Slab", .transient = true}}) {
    const RuntimeType type = RuntimeType::define(options, {{"bytes", ValueKind::uint8, 1 << 16}});
    World world;
    world.declare(type);
    expect_little_memory(world, [&](Entity entity) { world.add(entity, type); });
  }
}

template <class T> std::size_t longest_run_of_three() {
  World world;
  world.spawn_many(3, T{});
  std::size_t longest = 0;
  world.query<const T>().each_chunk([&](auto chunk) { longest = std::max(longest, chunk.size()); });
  return longest;
}

struct SplitSlab {
  static constexpr Traits traits{.storage = Storage::bitmap, .layout = Layout::fields};
  int number = 0;
  std::array<std::uint8_t, 1000> bytes{};
};

TEST(LargeValues, SmallAndSplitValuesKeepTheirColumns) {
  EXPECT_EQ((longest_run_of_three<Slab<Storage::bitmap, false, 256>>()), 3U);
  EXPECT_EQ((longest_run_of_three<Slab<Storage::bitmap, false, 257>>()), 1U);
  EXPECT_EQ((longest_run_of_three<Slab<Storage::table, false, 257>>()), 3U);
  EXPECT_EQ(longest_run_of_three<SplitSlab>(), 3U);
}

struct ResettableSlab {
  static constexpr Traits traits{.storage = Storage::bitmap};
  void reset() { ADD_FAILURE() << "only sparse types are recycled: " << witness.value; }

  Witness witness;
  std::array<std::uint8_t, 300> bytes{};
};

TEST(LargeValues, TheyAreDestroyedAndNeverRecycled) {
  const std::size_t before = Witness::living.size();
  World world;
  const Entities entities = world.spawn_many(3, Position{});
  world.set(entities[0], ResettableSlab{Witness(7)});
  in_loop(world, [&] { world.set(entities[1], ResettableSlab{Witness(8)}); });
  world.add<Health>(entities[1]);
  EXPECT_EQ(world.get<ResettableSlab>(entities[1]).witness.checked(), 8);
  world.remove<ResettableSlab>(entities[0]);
  world.destroy(entities[1]);
  EXPECT_EQ(Witness::living.size(), before);
}

} // namespace
} // namespace test
