#include "support.hpp"

namespace test {
namespace flexible {
namespace {

struct DependsOn {
  static constexpr LinkTraits link{.many = true, .on_target_destroyed = OnDestroy::destroy};
};
struct SitsOn {
  static constexpr Traits traits{.transient = true};
  static constexpr LinkTraits link{.on_target_destroyed = OnDestroy::destroy};
};
struct FusedWith {
  static constexpr LinkTraits link{.on_target_destroyed = OnDestroy::destroy, .symmetric = true};
};
struct Admires {
  static constexpr LinkTraits link{};
};

using Visits = std::vector<int>;

/// Spawns six entities, each of which holds its own position in the loop.
template <class Where> Entities spawn_six(World& world) {
  return world.spawn_many(
      6, [](std::size_t at) { return std::tuple(Number<Where::storage>{static_cast<int>(at)}); });
}

/// Makes the calls during the first visit. The loop must visit all that outlive it, and no other
/// entity after the first.
template <class Where> Visits visits_after(World& world, const std::function<void()>& calls) {
  using T = Number<Where::storage>;
  Visits visits;
  world.query<T>().each_flexible([&](T& number) {
    visits.push_back(number.value);
    number.value == 0 ? calls() : void();
  });
  std::set<int> left{0};
  world.query<const T>().each([&](const T& number) { left.insert(number.value); });
  EXPECT_EQ(visits, list_of(left));
  return visits;
}

SUITE_FOR_EACH_STORAGE(FlexibleCascade);

TYPED_TEST(FlexibleCascade, SkipsDescendantsAtAnyDepth) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  const Entity unmatched = world.spawn();
  world.link<ChildOf>(e[4], e[0]);
  world.link<ChildOf>(unmatched, e[4]);
  world.link<ChildOf>(e[1], unmatched);
  world.link<ChildOf>(e[0], e[2]);
  EXPECT_EQ(visits_after<TypeParam>(world, [&] { world.destroy(e[0]); }), (Visits{0, 2, 3, 5}));
}

TYPED_TEST(FlexibleCascade, FollowsEveryDestroyingLinkTypeAndNoOther) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<DependsOn>(e[1], e[5]);
  world.link<DependsOn>(e[1], e[0]);
  world.link<SitsOn>(e[2], e[1]);
  world.link<FusedWith>(e[2], e[3]);
  world.link<DependsOn>(e[0], e[3]); // This closes a ring.
  world.link<Admires>(e[4], e[0]);
  EXPECT_EQ(visits_after<TypeParam>(world, [&] { world.destroy(e[0]); }), (Visits{0, 4, 5}));
}

TYPED_TEST(FlexibleCascade, FollowsABatchDestroy) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<ChildOf>(e[1], world.spawn(Frozen{}));
  world.link<ChildOf>(e[3], world.spawn(Frozen{}));
  world.link<DependsOn>(e[4], e[3]);
  EXPECT_EQ(visits_after<TypeParam>(world, [&] { world.query<With<Frozen>>().destroy_all(); }),
            (Visits{0, 2, 5}));
}

TYPED_TEST(FlexibleCascade, FollowsLinksThatWereQueuedBeforeTheDestroy) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  const Visits visits = visits_after<TypeParam>(world, [&] {
    const Entity made = world.spawn();
    world.link<ChildOf>(e[1], e[0]);
    world.link<ChildOf>(made, e[0]);
    world.link<DependsOn>(e[2], made);
    world.link<FusedWith>(e[0], e[3]);
    world.destroy(e[0]);
    world.link<ChildOf>(e[4], e[0]);
  });
  EXPECT_EQ(visits, (Visits{0, 4, 5}));
}

TYPED_TEST(FlexibleCascade, SparesChildrenThatLeftBeforeTheDestroy) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  for (const Entity child : std::span(e).subspan(1)) {
    world.link<ChildOf>(child, e[0]);
  }
  const Visits visits = visits_after<TypeParam>(world, [&] {
    world.unlink<ChildOf>(e[1], e[0]);
    world.remove<ChildOf>(e[2]);
    world.link<ChildOf>(e[3], e[1]);
    world.unlink<ChildOf>(e[4], e[1]); // There is no such link.
    world.destroy(e[0]);
    world.remove<ChildOf>(e[5]);
  });
  EXPECT_EQ(visits, (Visits{0, 1, 2, 3}));
}

TYPED_TEST(FlexibleCascade, SparesAPartnerThatWasReplacedBeforeTheDestroy) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<FusedWith>(e[0], e[1]);
  const Visits visits = visits_after<TypeParam>(world, [&] {
    world.link<FusedWith>(e[2], e[0]);
    world.destroy(e[0]);
  });
  EXPECT_EQ(visits, (Visits{0, 1, 3, 4, 5}));
}

TYPED_TEST(FlexibleCascade, IgnoresALinkThatWillBeDropped) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<ChildOf>(e[2], e[3]);
  const Visits visits = visits_after<TypeParam>(world, [&] {
    world.destroy(e[1]);
    world.link<ChildOf>(e[2], e[1]); // Its target is dead by then, so the old parent stays.
    world.destroy(e[3]);
  });
  EXPECT_EQ(visits, (Visits{0, 4, 5}));
}

TYPED_TEST(FlexibleCascade, DoesNotMarkWhatItSkips) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<ChildOf>(e[1], e[0]);
  const auto changed = world.query<Changed<T>>();
  changed.advance();
  in_loop(world, [&] {
    world.query<T>().each_flexible([&](T& /*number*/) { world.destroy(e[0]); });
    EXPECT_FALSE(changed.contains(e[1]));
  });
}

TYPED_TEST(FlexibleCascade, FollowsTheCommandsOfASystem) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<ChildOf>(e[1], e[0]);
  world.link<ChildOf>(e[4], e[1]);
  Visits visits;
  Pipeline pipeline(world);
  pipeline.add("prune", [&](Query<const T> query, Commands commands) {
    query.each_flexible([&](const T& number) {
      visits.push_back(number.value);
      commands.destroy(e[0]);
    });
  });
  pipeline.run(0);
  EXPECT_EQ(visits, (Visits{0, 2, 3, 5}));
}

TYPED_TEST(FlexibleCascade, LeavesDestroyLaterToTheFlush) {
  World world;
  const Entities e = spawn_six<TypeParam>(world);
  world.link<ChildOf>(e[1], e[0]);
  EXPECT_EQ(visits_after<TypeParam>(world, [&] { world.destroy_later(e[0]); }),
            (Visits{0, 1, 2, 3, 4, 5}));
}

} // namespace
} // namespace flexible
} // namespace test
