#include "support.hpp"

namespace test {
namespace {

struct Follows {
  static constexpr LinkTraits link{};
};
struct Owes : Witness {
  static constexpr LinkTraits link{.many = true};
  using Witness::Witness;
};
struct Needs {
  static constexpr LinkTraits link{.many = true, .acyclic = true};
};
struct BoundTo {
  static constexpr LinkTraits link{.on_target_destroyed = OnDestroy::destroy};
};
struct Married {
  static constexpr LinkTraits link{.symmetric = true};
  int years = 0;
};

TEST(Link, ASingleOneIsReplacedAndEndsWithEitherEntity) {
  World world;
  const Entities e = world.spawn_many(4);
  world.link<Follows>(e[0], e[1]);
  world.link<Follows>(e[3], e[2]);
  world.link<Follows>(e[0], e[2]);
  EXPECT_EQ(world.target<Follows>(e[0]), e[2]);
  EXPECT_TRUE(world.sources<Follows>(e[1]).empty());
  EXPECT_EQ(list_of(world.sources<Follows>(e[2])), (Entities{e[3], e[0]}));
  EXPECT_EQ(world.query<With<Follows>>().entities(), (Entities{e[0], e[3]}));
  world.destroy(e[3]);
  EXPECT_EQ(list_of(world.sources<Follows>(e[2])), Entities{e[0]});
  world.destroy(e[2]);
  EXPECT_FALSE(world.target<Follows>(e[0]) || world.has<Follows>(e[0]));
  EXPECT_ERROR(dead_entity, world.link<Follows>(e[0], e[2]));
  EXPECT_ERROR(dead_entity, world.link<Follows>(e[2], e[0]));
  in_loop(world, [&] { world.link<Follows>(e[0], e[2]); });
  EXPECT_FALSE(world.has<Follows>(e[0]));
  EXPECT_EQ(world.memory().archetypes.size(), 1U);
}

TEST(Link, ManyKeepTheirOrderAndTheirValues) {
  World world;
  const Entities e = world.spawn_many(4);
  world.link(e[0], e[3], Owes(3));
  in_loop(world, [&] { world.link(e[0], e[1], Owes(1)); });
  world.link<Owes>(e[0], e[2]);
  world.link<Owes>(e[0], e[3]);
  world.link<Owes>(e[0], e[1], Owes(10));
  EXPECT_EQ(list_of(world.targets<Owes>(e[0])), (Entities{e[3], e[1], e[2]}));
  EXPECT_EQ(world.get<Owes>(e[0], e[3]).checked() + world.get_mut<Owes>(e[0], e[1]).checked(), 13);
  EXPECT_ERROR(missing_component, world.get<Owes>(e[1], e[0]));
  world.unlink<Owes>(e[0], e[1]);
  EXPECT_TRUE(world.has<Owes>(e[0], e[2]) && !world.has<Owes>(e[0], e[1]));
  const Entity copy = world.clone(e[0]);
  world.remove<Owes>(e[0]);
  EXPECT_EQ(world.get<Owes>(copy, e[3]).checked(), 3);
  EXPECT_EQ(Witness::living.size(), 2U);
  world.dispose();
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Link, ASymmetricOneHoldsBothWaysWithOneValue) {
  World world;
  const Entities e = world.spawn_many(4);
  world.link(e[0], e[1], Married{1});
  world.link(e[2], e[3], Married{2});
  world.get_mut<Married>(e[1], e[0]).years = 5;
  EXPECT_EQ(world.get<Married>(e[0], e[1]).years, 5);
  EXPECT_FALSE(world.has<Married>(world.clone(e[0])));
  world.link<Married>(e[1], e[2]);
  EXPECT_EQ(world.query<With<Married>>().entities(), (Entities{e[1], e[2]}));
  EXPECT_EQ(world.target<Married>(e[2]), e[1]);
}

TEST(Link, ACycleIsRefusedWhereAcyclicAndChangesNothing) {
  World world;
  const Entities e = world.spawn_many(5);
  for (const auto& [from, to] : {std::pair(0, 1), {0, 2}, {1, 3}, {2, 3}, {3, 4}}) {
    world.link<Needs>(e[from], e[to]);
    world.link<ChildOf>(e[from], e[to]);
  }
  EXPECT_ERROR(cycle, world.link<Needs>(e[4], e[4]));
  EXPECT_ERROR(cycle, world.link<Needs>(e[3], e[0]));
  EXPECT_ERROR(cycle, in_loop(world, [&] { world.link<ChildOf>(e[3], e[0]); }));
  EXPECT_EQ(list_of(world.ancestors(e[0])), (Entities{e[2], e[3], e[4]}));
  world.link<Needs>(e[1], e[2]);
  EXPECT_EQ(list_of(world.descendants(e[4])), (Entities{e[3], e[1], e[2], e[0]}));
  EXPECT_EQ(list_of(world.descendants(e[2])), Entities{e[0]});
}

TEST(Link, ACascadeTakesChildrenFirstAndSurvivesACycleThroughTwoTypes) {
  World world;
  const Entities e = world.spawn_many(5, Health{});
  world.link<ChildOf>(e[1], e[0]);
  world.link<ChildOf>(e[2], e[1]);
  world.link<ChildOf>(e[3], e[0]);
  world.link<BoundTo>(e[0], e[2]);
  world.link<Follows>(e[4], e[2]);
  std::vector<std::pair<Entity, Entity>> gone;
  world.on_remove<Health>([&](Entity entity, const Health&) {
    gone.emplace_back(entity, world.target<ChildOf>(entity));
  });
  world.destroy(e[0]);
  EXPECT_EQ(gone, (decltype(gone){{e[2], e[1]}, {e[1], e[0]}, {e[3], e[0]}, {e[0], {}}}));
  EXPECT_EQ(world.query<Without<Follows>>().entities(), Entities{e[4]});
}

TEST(Link, DeepAndWideTreesNeedNoRecursion) {
  constexpr std::size_t count = 100'000;
  World world;
  for (const bool deep : {true, false}) {
    const Entities e = world.spawn_many(count);
    for (const std::size_t start :
         {1U, 2U}) { // Pairs first, so that each later link joins two trees.
      for (std::size_t at = start; at < count; at += 2) {
        world.link<ChildOf>(e[at], e[deep ? at - 1 : 0]);
      }
    }
    EXPECT_ERROR(cycle, world.link<ChildOf>(e[0], e.back()));
    EXPECT_EQ(world.descendants(e[0]).size(), count - 1);
    world.destroy(world.instantiate(e[0]));
    world.destroy(e[0]);
    EXPECT_EQ(world.size(), 0U);
  }
  world.compact();
  EXPECT_LT(world.memory().total, 8'000'000U);
}

TEST(Link, HooksSeeTheLinkAndMayMakeMore) {
  World world;
  const Entities e = world.spawn_many(3);
  Log log;
  const auto pair = [](Entity from, Entity to) {
    return std::to_string(from.index()) + std::to_string(to.index());
  };
  world.on_link<Owes>([&](Entity from, Entity to, const Owes& debt) {
    log.push_back('+' + pair(from, to) + '=' + std::to_string(debt.checked()));
    world.link<Follows>(to, from);
  });
  world.on_unlink<Owes>([&](Entity from, Entity to) {
    EXPECT_TRUE(world.has<Owes>(from, to));
    log.push_back('-' + pair(from, to));
  });
  world.on_clone<Owes>(
      [&](Entity copy, Entity original) { log.push_back('c' + pair(copy, original)); });
  world.link(e[0], e[1], Owes(7));
  const Entity copy = world.clone(e[0]);
  EXPECT_EQ(world.target<Follows>(e[1]), copy);
  world.destroy(e[0]);
  world.destroy(e[1]);
  EXPECT_EQ(log, (Log{"+01=7", "+31=7", "c30", "-01", "-31"}));
}

TEST(Link, ARangeIsACopyThatOutlastsEditsAndItsWorld) {
  World world;
  const Entity parent = world.spawn();
  for (const Entity child : world.spawn_many(20)) {
    world.link<ChildOf>(child, parent);
  }
  const auto children = world.sources<ChildOf>(parent);
  const auto copy = children;
  static_assert(std::ranges::sized_range<decltype(children)>);
  for (const Entity child : children) {
    world.destroy(child);
  }
  EXPECT_EQ(std::pair(world.size(), copy.size()), std::pair(1UL, 20UL));
  world.dispose();
  EXPECT_TRUE(copy.empty());
}

TEST(Link, AQueryFindsThoseLinkedToGivenTargets) {
  World world;
  const Entities e = world.spawn_many(6, Health{});
  for (const std::size_t at : {5U, 2U, 3U, 4U}) {
    world.link<ChildOf>(e[at], e[at == 4 ? 1 : 0]);
  }
  world.link<Follows>(e[5], e[1]);
  world.add<Frozen>(e[3]);
  const auto children = world.query<Health, LinkedTo<ChildOf>, Without<Frozen>>();
  EXPECT_EQ(children.count(), 0U);
  EXPECT_EQ(children.to(e[0]).entities(), (Entities{e[2], e[5]}));
  EXPECT_TRUE(children.to(e[1]).contains(e[4]) && !children.to(e[0]).contains(e[4]));
  world.query<LinkedTo<ChildOf>, LinkedTo<Follows>>().to(e[0], e[1]).destroy_all();
  EXPECT_TRUE(!world.alive(e[5]) && world.size() == 5);
}

SUITE_FOR_EACH_STORAGE(ParentsFirst);

TYPED_TEST(ParentsFirst, HandsEachRowItsParentsValueAndFollowsEveryChange) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities e = world.spawn_many(4, T{}, Health{1});
  for (std::size_t at = 0; at < 3; ++at) {
    world.link<ChildOf>(e[at], e[at + 1]);
  }
  const auto depth_of_first = [&] {
    world.query<T, const Health, Without<Frozen>>().template each_parents_first<T>(
        [](T& total, const Health& own, const T* parent) {
          total.value = own.points + (parent != nullptr ? parent->value : 0);
        });
    return world.get<T>(e[0]).value;
  };
  EXPECT_EQ(depth_of_first(), 4);
  world.add<Frozen>(e[2]);
  world.set(e[2], T{10});
  EXPECT_EQ(depth_of_first(), 12);
  world.add<Position>(e[2]);
  world.set(e[2], T{20});
  EXPECT_EQ(depth_of_first(), 22);
  world.enable<T>(e[2], false);
  EXPECT_EQ(depth_of_first(), 2);
  world.link<ChildOf>(e[1], e[3]);
  EXPECT_EQ(depth_of_first(), 3);
}

TEST(Link, SystemsReadThroughLinksAndEditThroughCommands) {
  World world{{.threads = 2}};
  const Entities e = world.spawn_many(2, Health{});
  Pipeline pipeline{world, {.stages = {"update", "late"}}};
  pipeline.add("adopt", [](Query<const Health> parents, ParallelCommands commands) {
    parents.par_each(
        [&](Entity parent, const Health&) {
          const Pending child = commands.spawn();
          commands.link<ChildOf>(child, parent);
          commands.link(parent, child, Married{3});
        },
        {.grain = 1});
  });
  pipeline.add("read",
               [&](LinksOf<const ChildOf> tree, LinksOf<Married> married, Commands commands) {
                 const Entity child = tree.sources(e[1]).front();
                 EXPECT_EQ(married.get_mut(child, e[1]).years, 3);
                 commands.unlink<ChildOf>(child, tree.target(child));
               },
               {.stage = "late"});
  pipeline.run(0);
  EXPECT_EQ(world.query<With<ChildOf>>().count(), 1U);
}

} // namespace
} // namespace test
