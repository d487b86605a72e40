#include "support.hpp"

namespace test {
namespace kept_refs {
namespace {

template <Storage Where> struct Quarry {
  static constexpr Traits traits{.storage = Where};
  Ref target{};
  std::vector<Ref> others{};
};
struct Debt {
  static constexpr LinkTraits link{.many = true};
  Ref surety{};
};
struct Pact {
  static constexpr LinkTraits link{.symmetric = true};
  std::vector<Ref> witnesses{};
};
struct Glance {
  static constexpr Traits traits{.transient = true};
  static constexpr LinkTraits link{};
  Ref past{};
};
struct Leader {
  Ref who{};
};

/// The options under which a reference to a value in that storage outlasts a flush.
WorldOptions keeping(Storage storage) { return {.stable_rows = storage != Storage::sparse}; }

/// Lets the world read all that was given out for writing, so that a later write is unannounced.
void let_time_pass(World& world) {
  for (int round = 0; round < 3; ++round) {
    world.destroy(world.spawn());
    world.flush();
  }
}

void destroy_by(World& world, Entity entity, bool queued) {
  queued ? in_loop(world, [&] { world.destroy(entity); }) : world.destroy(entity);
}

SUITE_FOR_EACH_STORAGE(KeptRefIn);

TYPED_TEST(KeptRefIn, IsListedAfterAFlushAndThenNulledAtOnce) {
  using T = Quarry<TypeParam::storage>;
  World world(keeping(TypeParam::storage));
  world.declare<T>();
  const Entity holder = world.spawn(T{});
  T& kept = world.get_mut<T>(holder);
  for (const bool queued : {false, true}) {
    const Entity target = world.spawn();
    let_time_pass(world);
    kept = {target, {Ref(), target}};
    world.flush();
    EXPECT_EQ(list_of(world.referrers(target)), Entities{holder});
    EXPECT_EQ(list_of(world.referrers<&T::others>(target)), Entities{holder});
    destroy_by(world, target, queued);
    EXPECT_EQ(kept.target.previous(), target);
    EXPECT_EQ(kept.others[1].previous(), target);
  }
}

TYPED_TEST(KeptRefIn, IsNulledByTheFlushIfItsTargetHasDiedWhichCountsAsAChange) {
  using T = Quarry<TypeParam::storage>;
  World world(keeping(TypeParam::storage));
  world.declare<T>();
  const Entity holder = world.spawn(T{});
  const Entities targets = world.spawn_many(2);
  const auto changed = world.query<Changed<T>>();
  T& kept = world.get_mut<T>(holder);
  world.destroy(targets[0]);
  let_time_pass(world);
  changed.advance();
  kept = {targets[0], {targets[1]}};
  world.destroy(targets[1]);
  world.flush();
  EXPECT_FALSE(kept.target);
  EXPECT_FALSE(kept.others[0]);
  EXPECT_EQ(changed.entities(), Entities{holder});
}

TYPED_TEST(KeptRefIn, LeavesTheListOfItsFormerTarget) {
  using T = Quarry<TypeParam::storage>;
  World world(keeping(TypeParam::storage));
  world.declare<T>();
  const Entities targets = world.spawn_many(2);
  T& kept = world.get_mut<T>(world.spawn(T{targets[0]}));
  let_time_pass(world);
  kept.target = targets[1];
  world.flush();
  EXPECT_TRUE(world.referrers(targets[0]).empty());
  world.destroy(targets[0]);
  EXPECT_EQ(kept.target, targets[1]);
}

TYPED_TEST(KeptRefIn, IsSeenWhicheverCallGaveTheReference) {
  using T = Quarry<TypeParam::storage>;
  World world(keeping(TypeParam::storage));
  world.declare<T>();
  const Entities holders = world.spawn_many(3, T{});
  const Entity target = world.spawn();
  const std::array kept{world.try_get_mut<T>(holders[0]), &world.get_unmarked<T>(holders[1]),
                        &world.query<T>().template get_mut<T>(holders[2])};
  let_time_pass(world);
  for (T* value : kept) {
    value->target = target;
  }
  world.flush();
  EXPECT_EQ(list_of(world.referrers(target)), holders);
}

TYPED_TEST(KeptRefIn, IsSeenInARuntimeType) {
  const RuntimeType type = RuntimeType::define({.name = "Quarry", .storage = TypeParam::storage},
                                               {{"target", ValueKind::ref}});
  World world(keeping(TypeParam::storage));
  world.declare(type);
  const Entities e = world.spawn_many(2);
  world.add(e[0], type);
  Ref& kept = world.get_mut(e[0], type.field<Ref>("target"));
  let_time_pass(world);
  kept = e[1];
  world.flush();
  EXPECT_EQ(list_of(world.referrers(e[1])), Entities{e[0]});
  world.destroy(e[1]);
  EXPECT_FALSE(kept);
}

TEST(RefsInLinks, AreNulledAtOnceAndAreNoReferrers) {
  for (const bool queued : {false, true}) {
    World world;
    world.declare<Debt, Pact, Glance>();
    const Entities e = world.spawn_many(4);
    const auto make_links = [&] {
      world.link(e[0], e[1], Debt{e[2]});
      world.link(e[0], e[3], Debt{e[1]});
      world.link(e[0], e[1], Pact{{e[3], e[2]}});
      world.link(e[0], e[1], Glance{e[2]});
    };
    queued ? in_loop(world, make_links) : make_links();
    EXPECT_TRUE(world.referrers(e[2]).empty());
    destroy_by(world, e[2], queued);
    EXPECT_EQ(world.get<Debt>(e[0], e[1]).surety.previous(), e[2]);
    EXPECT_EQ(world.get<Debt>(e[0], e[3]).surety, e[1]);
    EXPECT_EQ(world.get<Pact>(e[1], e[0]).witnesses, (std::vector<Ref>{e[3], {}}));
    EXPECT_FALSE(world.get<Glance>(e[0], e[1]).past);
  }
}

TEST(RefsInLinks, AreFollowedAfterEachKindOfWrite) {
  World world;
  const Entities e = world.spawn_many(6);
  world.link(e[0], e[1], Debt{e[2]});
  world.declare<Debt>();
  const Debt& debt = world.get<Debt>(e[0], e[1]);
  world.destroy(e[2]);
  EXPECT_FALSE(debt.surety);

  world.link(e[0], e[1], Debt{e[3]});
  world.destroy(e[3]);
  EXPECT_FALSE(debt.surety);

  world.get_mut<Debt>(e[0], e[1]).surety = e[4];
  world.destroy(e[4]);
  EXPECT_FALSE(debt.surety);

  Pipeline pipeline(world, {.flush = false});
  pipeline.add("pledge", [&](LinksOf<Debt> debts, Commands commands) {
    debts.get_mut(e[0], e[1]).surety = e[5];
    commands.destroy(e[5]);
  });
  pipeline.run(0);
  EXPECT_FALSE(debt.surety);
}

TEST(RefsInLinks, EndWithTheirLink) {
  World world;
  world.declare<Debt>();
  const Entities e = world.spawn_many(4);
  world.link(e[0], e[1], Debt{e[2]});
  world.link(e[1], e[3], Debt{e[3]});
  world.get_mut<Debt>(e[0], e[1]).surety = e[2];
  let_time_pass(world);
  world.unlink<Debt>(e[0], e[1]);
  world.destroy(e[3]);
  world.link(e[1], e[0], Debt{e[0]});
  world.destroy(e[2]);
  world.flush();
  EXPECT_EQ(world.get<Debt>(e[1], e[0]).surety, e[0]);
}

TEST(RefsInResources, AreNulledAtOnceAndAreNoReferrers) {
  for (const bool queued : {false, true}) {
    World world;
    Pipeline pipeline(world);
    const Entities e = world.spawn_many(2);
    const Leader& plain = world.set_resource(Leader{e[0]});
    world.declare<Leader>();
    const Leader& named = world.set_resource(Leader{e[0]}, "rival");
    const Leader& scoped = pipeline.set_resource(Leader{e[0]});
    EXPECT_TRUE(world.referrers(e[0]).empty());
    destroy_by(world, e[0], queued);
    EXPECT_EQ(plain.who.previous(), e[0]);
    EXPECT_FALSE(named.who);
    EXPECT_FALSE(scoped.who);

    world.resource<Leader>().who = pipeline.resource<Leader>().who = e[1];
    destroy_by(world, e[1], queued);
    EXPECT_FALSE(plain.who);
    EXPECT_FALSE(scoped.who);
  }
}

TEST(RefsInResources, AreNullForTheSystemAfterTheDestroy) {
  World world;
  world.declare<Leader>();
  world.set_resource(Leader{});
  Pipeline pipeline(world);
  pipeline.set_resource(Leader{});
  Entity chosen;
  pipeline.add("elect",
               [&](Res<Leader> shared, Scoped<Leader> own) { shared->who = own->who = chosen; });
  pipeline.add("depose", [&](Commands commands) { commands.destroy(chosen); });
  pipeline.add("look", [&](Res<const Leader> shared, Scoped<const Leader> own) {
    EXPECT_EQ(shared->who.previous(), chosen);
    EXPECT_EQ(own->who.previous(), chosen);
  });
  for (int tick = 0; tick < 3; ++tick) {
    chosen = world.spawn();
    pipeline.run(0);
  }
}

TEST(RefsInResources, AreLeftAloneInAnUndeclaredTypeAndEndWithTheirPipeline) {
  World world;
  world.declare<Leader>();
  const Entity target = world.spawn();
  const auto& undeclared = world.set_resource(Quarry<Storage::table>{target});
  Pipeline(world).set_resource(Leader{target});
  world.destroy(target);
  world.flush();
  EXPECT_EQ(undeclared.target, target);
}

TEST(KeptRefs, InLinksAndResourcesAreSeenByTheNextFlush) {
  World world;
  world.declare<Debt, Leader>();
  Pipeline pipeline(world);
  const Entities e = world.spawn_many(4);
  world.link<Debt>(e[0], e[1]);
  const std::array kept{&world.get_mut<Debt>(e[0], e[1]).surety, &world.set_resource(Leader{}).who,
                        &pipeline.set_resource(Leader{}).who};
  for (const bool flushes_first : {true, false}) {
    const Entity target = e[flushes_first ? 2 : 3];
    let_time_pass(world);
    for (Ref* ref : kept) {
      *ref = target;
    }
    flushes_first ? world.flush() : void();
    world.destroy(target);
    flushes_first ? void() : world.flush();
    for (const Ref* ref : kept) {
      EXPECT_EQ(ref->previous(), target);
    }
  }
}

} // namespace
} // namespace kept_refs
} // namespace test
