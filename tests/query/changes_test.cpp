#include "support.hpp"

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(ChangesOf);

TYPED_TEST(ChangesOf, AWindowOpensAtTheLastAdvanceAndCopiesShareIt) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities old = world.spawn_many(3, T{});
  const auto added = world.query<Added<T>>();
  const auto changed = world.query<Changed<T>>();
  const auto edited = world.query<Changed<T>, Not<Added<T>>>();
  const auto still = world.query<Not<Changed<T>>>();
  EXPECT_EQ(added.entities(), old);
  EXPECT_EQ(still.count() + edited.count(), 0U);
  std::apply([](auto... copy) { (copy.advance(), ...); },
             std::tuple(added, changed, edited, still));
  const Entity fresh = world.spawn(T{});
  world.get_mut<T>(old[1]).value = 1;
  EXPECT_EQ(added.entities(), Entities{fresh});
  EXPECT_EQ(changed.entities(), (Entities{old[1], fresh}));
  EXPECT_TRUE(still.contains(old[0]) && !still.contains(old[1]) && !edited.contains(fresh));
  EXPECT_EQ(edited.entities(), Entities{old[1]});
  EXPECT_EQ(still.entities(), (Entities{old[0], old[2]}));
  EXPECT_TRUE(changed.contains(old[1]) && !changed.contains(old[0]));
  EXPECT_EQ(world.query<Changed<T>>().count(), 4U) << "a new query has its own window";
}

TYPED_TEST(ChangesOf, EveryRouteMarksExactlyTheRowsThatItGivesOut) {
  using T = Number<TypeParam::storage>;
  World world{{.threads = 2}};
  const Entities e = world.spawn_many(200, T{});
  world.add<Frozen>(e[70]);
  world.add<Frozen>(e[130]);
  const auto frozen = world.query<T, With<Frozen>>();
  const auto changed = world.query<Changed<T>>();
  const auto marked_by = [&](const std::function<void()>& route) {
    changed.advance();
    route();
    return changed.entities();
  };
  const Entities both{e[70], e[130]};
  const Entities first{e[70]};
  EXPECT_EQ(marked_by([&] { frozen.each([](T&) {}); }), both);
  EXPECT_EQ(marked_by([&] { frozen.par_each([](T&) {}, {.grain = 1}); }), both);
  EXPECT_EQ(marked_by([&] { frozen.each_sorted([](T&) { return 0; }, [](T&) {}); }), both);
  EXPECT_EQ(marked_by([&] { frozen.each_parents_first([](T&) {}); }), both);
  EXPECT_EQ(marked_by([&] { frozen.each_chunk([](auto run) { (void)run.template column<T>(); }); }),
            both);
  EXPECT_EQ(marked_by([&] { frozen.set_all(T{}); }), both);
  EXPECT_EQ(marked_by([&] { world.query<Optional<T>, With<Frozen>>().each([](T*) {}); }), both);
  EXPECT_EQ(marked_by([&] { (void)*frozen.begin(); }), first);
  EXPECT_EQ(marked_by([&] { (void)frozen.template get_mut<T>(e[70]); }), first);
  EXPECT_EQ(marked_by([&] { (void)world.try_get_mut<T>(e[70]); }), first);
  EXPECT_EQ(marked_by([&] { world.set(e[70], T{}); }), first);
  EXPECT_EQ(marked_by([&] { in_loop(world, [&] { world.set(e[70], T{}); }); }), first);
  EXPECT_EQ(marked_by([&] { world.query<T>().each([](T&) {}); }), e);
  EXPECT_EQ(marked_by([&] {
              world.query<const T>().each([](const T&) {});
              world.query<Unmarked<T>>().each([](T& number) { ++number.value; });
              frozen.each_chunk([](auto run) { (void)run.template column<const T>(); });
              ++world.get_unmarked<T>(e[0]).value;
              world.add<T>(e[0]);
            }),
            Entities{});
  EXPECT_EQ(world.get<T>(e[0]).value, 2);
  EXPECT_EQ(marked_by([&] {
              frozen.each_flexible([&](T&) { world.enable(e[130], false); });
              world.enable(e[130], true);
            }),
            first);
}

TYPED_TEST(ChangesOf, EveryRouteThatMakesValuesMarksThemAsAdded) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entity original = world.spawn(T{});
  const auto added = world.query<Added<T>>();
  const auto expect_added = [&](const std::function<Entities()>& route) {
    added.advance();
    Entities made = route();
    std::ranges::sort(made);
    EXPECT_EQ(sorted_matches(added), made);
  };
  expect_added([&] { return world.spawn_many(150, T{}); });
  expect_added([&] { return world.spawn_many(3, [](std::size_t) { return std::tuple{T{}}; }); });
  expect_added([&] { return Entities{world.clone(original)}; });
  expect_added([&] {
    Entities made;
    in_loop(world, [&] { made = world.spawn_many(3, T{}); });
    return made;
  });
  expect_added([&] {
    Entities made = world.spawn_many(70, Health{});
    world.query<With<Health>>().template add_all<T>();
    return made;
  });
}

TYPED_TEST(ChangesOf, StampsFollowRowsThatMove) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities e = world.spawn_many(5000, T{});
  const auto changed = world.query<Changed<T>>();
  changed.advance();
  (void)world.get_mut<T>(e[4999]);
  (void)world.get_mut<T>(e[10]);
  world.add<Health>(e[10]);
  world.add<Health>(e[11]);
  std::for_each(e.begin() + 100, e.begin() + 4900, [&](Entity entity) { world.destroy(entity); });
  world.compact({.min_bytes = 0});
  EXPECT_EQ(sorted_matches(changed), (Entities{e[10], e[4999]}));
}

TEST(ChangeWindow, ALoopVisitsTheRowsThatHadChangedAtItsStart) {
  World world;
  const Entities e = world.spawn_many(10'000, Health{});
  const auto changed = world.query<Health, Changed<Health>>();
  changed.advance();
  world.set(e[0], Health{});
  int visits = 0;
  changed.each([&](Health&) { ++visits, (void)world.get_mut<Health>(e.back()); });
  EXPECT_EQ(visits, 1);
  changed.add_all<Frozen>();
  EXPECT_EQ(world.query<Frozen>().entities(), (Entities{e[0], e.back()}));
}

TEST(ChangeWindow, AReaderThatAdvancesInMidLoopMissesNothing) {
  World world;
  world.spawn_many(3, Health{});
  const auto changed = world.query<Changed<Health>>();
  world.query<Health>().each([&](Health& health) { changed.advance(), ++health.points; });
  EXPECT_EQ(changed.count(), 3U);
}

TEST(ChangeWindow, ASystemSeesAllSinceItsLastRunExceptItsOwnWrites) {
  World world;
  const Entities e = world.spawn_many(4, Health{});
  Pipeline pipeline{world};
  std::vector<std::size_t> seen;
  int woken = 0;
  pipeline.add("heal",
               [&](Query<Health, Changed<Health>> hurt) {
                 seen.push_back(hurt.count());
                 hurt.each([](Health& health) { ++health.points; });
               },
               {.every = 2});
  pipeline.add("wake", [&] { ++woken; },
               {.run_if = [](Query<Added<Health>> fresh) { return fresh.count() > 0; }});
  for (std::size_t tick = 0; tick < 5; ++tick) {
    if (tick == 1 || tick == 2) {
      world.set(e[tick], Health{});
    }
    pipeline.run(0);
  }
  EXPECT_EQ(seen, (std::vector<std::size_t>{4, 2, 0}));
  EXPECT_EQ(woken, 1);
}

TEST(ChangeWindow, ATypeThatNobodyWatchesAnyMoreKeepsNoStamps) {
  World world;
  world.spawn_many(50'000, Health{});
  world.compact();
  const std::size_t unwatched = world.memory().total;
  world.query<Changed<Health>>().advance();
  EXPECT_GT(world.memory().total, unwatched + 400'000);
  world.compact();
  EXPECT_LT(world.memory().total, unwatched + 10'000);
}

} // namespace
} // namespace test
