#include "support.hpp"

namespace test {
namespace {

using Lists = std::array<Entities, 3>;
Lists lists_of(const WatchReport& changes) {
  Lists lists{list_of(changes.entered), list_of(changes.exited), list_of(changes.changed)};
  std::ranges::for_each(lists, std::ranges::sort);
  return lists;
}

SUITE_FOR_EACH_STORAGE(ReactingTo);

TYPED_TEST(ReactingTo, AWatchReportsNetChanges) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities e = world.spawn_many(6, T{}, Health{});
  const auto watch = world.watch<const T, Optional<const Health>, Without<Frozen>>();
  EXPECT_EQ(lists_of(watch.read()), (Lists{e, {}, {}}));
  world.destroy(world.spawn(T{}));
  world.destroy(e[0]);
  const Entity fresh = world.spawn(T{});
  world.get_mut<T>(fresh).value = 1;
  world.get_mut<T>(e[1]).value = 1;
  world.add<Frozen>(e[1]);
  world.add<Frozen>(e[2]);
  world.remove<Frozen>(e[2]);
  world.get_mut<T>(e[3]).value = 1;
  world.remove<Health>(e[4]);
  world.add<Position>(e[5]);
  EXPECT_EQ(lists_of(watch.read()), (Lists{{{fresh}, {e[0], e[1]}, {e[2], e[3], e[4]}}}));
  EXPECT_EQ(lists_of(watch.read()), Lists{});
  world.clear();
  EXPECT_EQ(watch.read().exited.size(), 5U);
}

TYPED_TEST(ReactingTo, RemovedKeepsEachValueUntilItIsRead) {
  using T = Counted<TypeParam::storage>;
  World world;
  const Entities e =
      world.spawn_many(5, [](std::size_t row) { return std::tuple{T(static_cast<int>(row))}; });
  world.remove<T>(e[0]);
  const auto removed = world.removed<T>();
  world.set(e[1], T(9));
  world.remove<T>(e[1]);
  in_loop(world, [&] { world.destroy(e[2]); });
  world.add<Frozen>(e[3]);
  world.query<With<Frozen>>().template remove_all<T>();
  world.clear();
  std::vector<std::pair<Entity, int>> heard;
  for (const auto& [entity, value] : removed.read()) {
    heard.emplace_back(entity, value.checked());
  }
  EXPECT_EQ(heard, (decltype(heard){{e[1], 9}, {e[2], 2}, {e[3], 3}, {e[4], 4}}));
  EXPECT_TRUE(removed.read().empty());
  EXPECT_EQ(Witness::living.size(), 0U);
}

template <Storage Where, int Kind = 0> struct Kept : Witness {
  static constexpr Traits traits{.storage = Where, .retained = true};
  using Witness::Witness;
};

TYPED_TEST(ReactingTo, RetainedComponentsOutliveDestroyUntilTheLastIsRemoved) {
  using A = Kept<TypeParam::storage>;
  using B = Kept<Storage::table, 1>;
  World world;
  const Entity entity = world.spawn(A(1), B(2), Counted<TypeParam::storage>(3), Health{});
  Log log;
  world.on_remove<A>([&](Entity, const A&) { log.emplace_back("A"); });
  world.on_remove<Health>([&](Entity, const Health&) { log.emplace_back("Health"); });
  world.enable<A>(entity, false);
  world.enable(entity, false);
  world.destroy(entity);
  world.destroy(entity);
  world.compact({.min_bytes = 0});
  EXPECT_FALSE(world.alive(entity) || world.has<Health>(entity));
  EXPECT_EQ(world.get<A>(entity).checked(), 1);
  EXPECT_EQ(std::pair(world.size(), Witness::living.size()), std::pair(0UL, 2UL));
  EXPECT_EQ((world.query<A, Without<Health>>().entities()), Entities{entity});
  EXPECT_EQ(world.query<Without<Health>>().count(), 0U);
  EXPECT_ERROR(dead_entity, world.set(entity, A(5)));
  world.query<A>().template add_all<Frozen>();
  EXPECT_FALSE(world.has<Frozen>(entity));
  EXPECT_NE(world.spawn().index(), entity.index());

  world.remove<B>(entity);
  EXPECT_EQ(log, Log{"Health"});
  world.query<A>().each([&](Entity remnant, A&) { world.remove<A>(remnant); });
  EXPECT_EQ(log, (Log{"Health", "A"}));
  EXPECT_EQ(Witness::living.size(), 0U);
  EXPECT_EQ(world.spawn().index(), entity.index());
}

TEST(Retained, ClearAndDisposeTakeRemnantsToo) {
  World world;
  world.destroy(world.spawn(Kept<Storage::table>()));
  world.spawn(Kept<Storage::sparse>());
  world.clear();
  EXPECT_EQ(Witness::living.size(), 0U);
  world.destroy(world.spawn(Kept<Storage::bitmap>()));
  world.dispose();
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Readers, OfASystemStartWhenItIsAddedAndTakeMoveOnlyValues) {
  using Owned = std::unique_ptr<int>;
  World world;
  const Entities e =
      world.spawn_many(3, [](std::size_t row) { return std::tuple{std::make_unique<int>(row)}; });
  world.destroy(e[0]);
  Pipeline pipeline{world};
  std::vector<int> heard;
  pipeline.add("listen", [&](Removed<Owned> removed, Watch<Owned> watch) {
    for (const Removal<Owned>& removal : removed.read()) {
      heard.push_back(-*removal.value);
    }
    for (const Entity entity : watch.read().entered) {
      heard.push_back(*watch.get<Owned>(entity));
    }
  });
  world.destroy(e[1]);
  pipeline.run(0);
  pipeline.run(0);
  EXPECT_EQ(heard, (std::vector{-1, 2}));
}

TEST(Readers, AWatchThatIsDroppedLeavesItsComponentsUnobservedAndOtherWatchesWorking) {
  World world;
  const Entity entity = world.spawn(Health{}, Position{});
  const auto kept = world.watch<const Position>();
  world.watch<const Health, const Position>().read();
  world.flush();
  const detail::Component& health =
      *detail::Handles::core(world).directory.known(detail::component_info<Health>);
  EXPECT_EQ(health.observed, 0U);
  kept.read();
  world.destroy(entity);
  EXPECT_EQ(lists_of(kept.read()), (Lists{{{}, {entity}, {}}}));
}

TEST(Readers, AWatchThatIsNeverReadStaysSmallAndOutlivesItsWorld) {
  World world;
  const auto watch = world.watch<Health>();
  const auto removed = world.removed<Position>();
  const auto window = world.query<Changed<Health>>();
  watch.read();
  world.destroy(world.spawn(Health{}));
  const std::size_t before = world.memory().total;
  for (int count = 0; count < 10'000; ++count) {
    world.destroy(world.spawn(Health{}));
  }
  EXPECT_EQ(world.memory().total, before);
  world.dispose();
  EXPECT_ERROR(disposed, watch.read());
  EXPECT_ERROR(disposed, removed.read());
  EXPECT_ERROR(disposed, window.advance());
  EXPECT_EQ(window.count(), 0U);
}

} // namespace
} // namespace test
