#include "support.hpp"

namespace test {
namespace {

template <Storage Where> struct Aim {
  static constexpr Traits traits{.storage = Where};
  Ref first{};
  Ref second{};
  Entity weak{};
};
struct Party {
  struct Slot {
    std::optional<Ref> who;
  };
  std::vector<Slot> slots;
};

SUITE_FOR_EACH_STORAGE(RefsIn);

TYPED_TEST(RefsIn, AreNulledWhenTheirTargetDiesWhichCountsAsAChange) {
  using T = Aim<TypeParam::storage>;
  World world;
  const Entities e = world.spawn_many(2);
  const Entity holder = world.spawn(T{e[0], e[1], e[0]});
  world.spawn(T{e[1]});
  world.declare<T>();
  const auto changed = world.query<Changed<T>>();
  changed.advance();
  world.destroy(e[0]);
  const T& aim = world.get<T>(holder);
  EXPECT_TRUE(!aim.first && aim.first == Entity{} && aim.second == e[1] && aim.weak == e[0]);
  EXPECT_EQ(aim.first.previous(), e[0]);
  EXPECT_EQ(changed.entities(), Entities{holder});
  world.get_mut<T>(holder).first = e[1];
  EXPECT_FALSE(aim.first.previous());
}

TYPED_TEST(RefsIn, AreFoundByEntityComponentAndFieldAfterAnyWrite) {
  using T = Aim<TypeParam::storage>;
  World world;
  EXPECT_ERROR(undeclared, world.referrers<T>(Entity{}));
  world.declare<T, Party>();
  const Entity target = world.spawn();
  const Entities e = world.spawn_many(3, T{});
  world.get_mut<T>(e[0]) = {target, target};
  world.get_unmarked<T>(e[1]).second = target;
  world.set(e[2], Party{{{}, {target}}});
  EXPECT_EQ(list_of(world.referrers(target)), e);
  EXPECT_EQ(list_of(world.referrers<T>(target)), (Entities{e[0], e[1]}));
  EXPECT_EQ(list_of(world.referrers<&T::first>(target)), Entities{e[0]});
  world.remove<T>(e[0]);
  std::size_t expected = 0;
  world.query<T>().each([&](T& aim) {
    aim = {target};
    EXPECT_EQ(world.referrers<&T::first>(target).size(), ++expected);
  });
  world.destroy(target);
  EXPECT_EQ(world.get<Party>(e[2]).slots[1].who->previous(), target);
  EXPECT_TRUE(world.referrers(world.spawn()).empty());
}

TEST(Refs, OneThatIsGivenADeadHandleIsNulledByTheFlush) {
  using T = Aim<Storage::table>;
  World world;
  world.declare<T>();
  const Entities e = world.spawn_many(3, T{});
  T& held = world.get_mut<T>(e[0]);
  EXPECT_TRUE(world.referrers(e[1]).empty());
  held.first = e[1];
  world.destroy(e[1]);
  world.set(e[2], T{e[1]});
  world.flush();
  EXPECT_FALSE(world.get<T>(e[0]).first || world.get<T>(e[2]).first);
}

struct Guards {
  static constexpr LinkTraits link{.many = true};
  Entity post;
};

TEST(Prefabs, StayOutOfQueriesAndTheirCopiesPointAtEachOther) {
  using T = Aim<Storage::bitmap>;
  World world;
  world.declare<T, Guards>();
  const Entity outside = world.spawn();
  const Entities p = world.spawn_many(
      3, [](std::size_t row) { return std::tuple{Health{static_cast<int>(row)}}; });
  world.link<ChildOf>(p[0], outside);
  world.link<ChildOf>(p[2], p[0]);
  world.link<ChildOf>(p[1], p[0]);
  world.link(p[1], p[2], Guards{p[0]});
  world.link<Guards>(p[1], outside);
  world.set(p[0], T{p[1], outside, p[2]});
  const auto watch = world.watch<Health>();
  watch.read();
  world.make_prefab(p[0]);
  EXPECT_EQ(watch.read().exited.size(), 3U);
  EXPECT_EQ(world.query<Health>().count(), 0U);
  EXPECT_EQ((world.query<Health, With<Prefab>>().count()), 3U);
  world.on_add<T>(
      [&](Entity, const T& aim) { EXPECT_NE(aim.first, p[1]) << "hooks see final values"; });

  Entities roots = world.instantiate_many(2, p[0]);
  in_loop(world, [&] { roots.push_back(world.instantiate(p[0])); });
  EXPECT_EQ(watch.read().entered.size(), 9U);
  for (const Entity root : roots) {
    const auto c = world.sources<ChildOf>(root);
    ASSERT_EQ(c.size(), 2U);
    const T& aim = world.get<T>(root);
    EXPECT_EQ(world.get<Health>(c[0]).points, 2);
    EXPECT_TRUE(aim.first == c[1] && aim.second == outside && aim.weak == c[0] &&
                !world.has<ChildOf>(root));
    EXPECT_EQ(list_of(world.targets<Guards>(c[1])), (Entities{c[0], outside}));
    EXPECT_EQ(world.get<Guards>(c[1], c[0]).post, root);
  }
}

TEST(Prefabs, AFailedCopyLeavesNothingBehind) {
  CheckedMemory memory;
  World world{{.memory = &memory}};
  const Entities p = world.spawn_many(3, Counted<Storage::sparse>());
  world.link<ChildOf>(p[1], p[0]);
  world.link<ChildOf>(p[2], p[1]);
  world.link<Guards>(p[2], p[0]);
  world.make_prefab(p[0]);
  for (Fuse* fuse : {&memory.fuse, &Witness::fuse}) {
    Entity made;
    int step = 0;
    for (; !made; ++step) {
      ASSERT_EQ(std::pair(world.size(), Witness::living.size()), std::pair(3UL, 3UL)) << step;
      fuse->arm(step);
      try {
        made = world.instantiate(p[0]);
      } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next step goes further.
      }
      fuse->disarm();
    }
    EXPECT_GT(step, 3);
    world.destroy(made);
  }
  world.set(p[2], std::make_unique<int>());
  EXPECT_ERROR(not_copyable, world.instantiate(p[0]));
  EXPECT_EQ(world.size(), 3U);
}

} // namespace
} // namespace test
