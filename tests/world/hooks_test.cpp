#include "support.hpp"

namespace test {
namespace {

template <class T> void log_hooks(World& world, Log& log) {
  const auto logger = [&](const char* what) {
    return [&log, what](Entity, const T& number) {
      log.push_back(what + std::to_string(number.value));
    };
  };
  world.query<T>().on_enter([&](Entity) { log.emplace_back("enter"); });
  world.query<T>().on_exit([&](Entity) { log.emplace_back("exit"); });
  world.on_add<T>(logger("add "));
  world.on_set<T>(logger("set "));
  world.on_remove<T>(logger("remove "));
}

SUITE_FOR_EACH_STORAGE(Hooks);

TYPED_TEST(Hooks, EveryRouteFiresTheSame) {
  using T = Number<TypeParam::storage>;
  struct Case {
    std::function<void(World&, Entity with, Entity without)> call;
    Log expected;
  };
  const Log added{"add 2", "enter"};
  const Log removed{"remove 1", "exit"};
  const std::vector<Case> cases{
      {[](World& w, Entity, Entity) { w.spawn(T{2}); }, added},
      {[](World& w, Entity, Entity) { w.spawn_many(1, T{2}); }, added},
      {[](World& w, Entity, Entity) { w.spawn_many(1, [](auto) { return std::tuple{T{2}}; }); },
       added},
      {[](World& w, Entity, Entity e) { w.set(e, T{2}); }, added},
      {[](World& w, Entity, Entity) { w.query<Without<T>>().set_all(T{2}); }, added},
      {[](World& w, Entity e, Entity) { w.clone(e); }, {"add 1", "enter"}},
      {[](World& w, Entity, Entity e) { w.add<T>(e); }, {"add 0", "enter"}},
      {[](World& w, Entity, Entity) { w.query<>().add_all<T>(); }, {"add 0", "enter"}},
      {[](World& w, Entity e, Entity) { w.add<T>(e); }, {}},
      {[](World& w, Entity e, Entity) { w.add<Position>(e); }, {}},
      {[](World& w, Entity e, Entity) { w.set(e, T{3}); }, {"set 3"}},
      {[](World& w, Entity, Entity) { w.query<T>().set_all(T{3}); }, {"set 3"}},
      {[](World& w, Entity e, Entity) { w.remove<T>(e); }, removed},
      {[](World& w, Entity, Entity) { w.query<>().remove_all<T>(); }, removed},
      {[](World& w, Entity e, Entity) { w.destroy(e); }, removed},
      {[](World& w, Entity e, Entity) { w.destroy_later(e); }, removed},
      {[](World& w, Entity, Entity) { w.query<>().destroy_all(); }, removed},
      {[](World& w, Entity e, Entity) { w.enable(e, false), w.enable(e, true); },
       {"exit", "enter"}},
      {[](World& w, Entity e, Entity) { w.enable<T>(e, false); }, {"exit"}},
      {[](World& w, Entity, Entity) { w.query<>().enable_all<T>(false); }, {"exit"}},
  };
  for (std::size_t number = 0; number < 2 * cases.size(); ++number) {
    Log log;
    World world;
    const Entity with = world.spawn(T{1});
    const Entity without = world.spawn();
    log_hooks<T>(world, log);
    const auto call = [&] { cases[number / 2].call(world, with, without); };
    number % 2 == 0 ? call() : in_loop(world, call);
    world.flush();
    EXPECT_EQ(log, cases[number / 2].expected)
        << "case " << number / 2 << ", queued " << number % 2;
  }
}

TYPED_TEST(Hooks, ClearFiresThemOnRequestAndDisposeNever) {
  using T = Number<TypeParam::storage>;
  Log log;
  World world;
  log_hooks<T>(world, log);
  world.spawn(T{1});
  world.clear();
  world.spawn(T{2});
  world.clear({.events = true});
  world.spawn(T{3});
  world.dispose();
  EXPECT_EQ(log, (Log{"add 1", "enter", "add 2", "enter", "remove 2", "exit", "add 3", "enter"}));
}

TYPED_TEST(Hooks, SeeTheFinalValuesOfTheWholeCall) {
  using T = Number<TypeParam::storage>;
  World world;
  std::vector<std::size_t> counts;
  world.on_add<T>([&](Entity entity, const T&) {
    EXPECT_EQ(world.get<Health>(entity).points, 4);
    counts.push_back(world.query<T>().count());
  });
  world.on_remove<T>([&](Entity entity, const T& number) {
    EXPECT_EQ(&world.get<T>(entity), &number);
    EXPECT_TRUE(world.has<Health>(entity));
  });
  world.destroy(world.spawn(T{}, Health{4}));
  world.spawn_many(2, T{}, Health{4});
  in_loop(world, [&] { world.spawn_many(2, T{}, Health{4}); });
  world.spawn_many(2, Health{4});
  world.query<Health>().add_all<T>();
  EXPECT_EQ(counts, (std::vector<std::size_t>{1, 2, 2, 4, 4, 6, 6}));
}

TEST(Hooks, RunInSubscriptionOrderAcrossTypesAndThenQueries) {
  Log log;
  World world;
  const auto say = [&](const char* text) {
    return [&log, text](auto&&...) { log.emplace_back(text); };
  };
  (void)world.query<Position, Health>();
  world.query<Health>().on_enter(say("4"));
  world.on_add<Health>(say("1"));
  world.query<Position>().on_enter(say("5"));
  world.on_add<Position>(say("2"));
  world.on_add<Health>(say("3"));
  world.spawn(Position{}, Health{});
  EXPECT_EQ(log, (Log{"1", "2", "3", "4", "5"}));
}

TEST(Hooks, AQueryHookFollowsWithoutAndSeesTheNewState) {
  Log log;
  World world;
  const auto query = world.query<Health, Without<Frozen>>();
  query.on_enter([&](Entity entity) { log.emplace_back(query.contains(entity) ? "in" : "?"); });
  query.on_exit([&](Entity entity) { log.emplace_back(query.contains(entity) ? "?" : "out"); });
  const Entity entity = world.spawn(Health{}, Frozen{});
  world.remove<Frozen>(entity);
  world.add<Frozen>(entity);
  world.destroy(entity);
  EXPECT_EQ(log, (Log{"in", "out"}));
}

TYPED_TEST(Hooks, EveryKindMayMakeEveryCall) {
  using T = Number<TypeParam::storage>;
  using Action = std::function<void(Entity)>;
  const auto on_value = [](Action& act) {
    return [&act](Entity entity, const T&) { act(entity); };
  };
  const std::vector<std::function<Subscription(World&, Action&)>> kinds{
      [&](World& world, Action& act) { return world.on_add<T>(on_value(act)); },
      [&](World& world, Action& act) { return world.on_set<T>(on_value(act)); },
      [&](World& world, Action& act) { return world.on_remove<T>(on_value(act)); },
      [&](World& world, Action& act) { return world.query<T>().on_enter(act); },
      [&](World& world, Action& act) { return world.query<T>().on_exit(act); }};
  for (const auto& subscribe : kinds) {
    World world;
    const Entity other = world.spawn(T{1}, Health{1});
    Subscription subscription;
    Entity copy;
    Action act = [&](Entity subject) {
      subscription.cancel();
      world.spawn_many(200, T{5});
      world.query<With<T>, Without<Health>>().set_all(Position{});
      world.set(other, T{6});
      world.remove<Health>(other);
      world.add<Frozen>(other);
      world.enable<Frozen>(other, false);
      copy = world.clone(other);
      world.destroy_later(other);
      world.enable(subject, false);
      world.on_add<Frozen>([&world](Entity entity, const Frozen&) { world.add<int>(entity); });
      EXPECT_EQ(world.get<T>(other).value, 1);
    };
    subscription = subscribe(world, act);
    const Entity subject = world.spawn(T{2}, Health{2});
    world.set(subject, T{3});
    world.destroy(subject);
    world.flush();
    EXPECT_EQ(world.size(), 201U);
    EXPECT_EQ(world.query<Position>().count(), 200U);
    EXPECT_EQ(world.get<T>(copy).value, 6);
    EXPECT_TRUE(world.has<int>(copy) && !world.enabled<Frozen>(copy) && !world.has<Health>(copy));
  }
}

TEST(Hooks, TheirCallsJoinTheEndOfTheQueue) {
  World world;
  world.on_add<Frozen>([&](Entity entity, const Frozen&) { world.set(entity, Health{2}); });
  const Entity entity = world.spawn();
  in_loop(world, [&] {
    world.add<Frozen>(entity);
    world.set(entity, Health{1});
  });
  EXPECT_EQ(world.get<Health>(entity).points, 2);
}

TEST(Hooks, EndlessRecursionIsAnErrorAndALongChainIsNot) {
  World world;
  limits_of(world).chained_calls = 1000;
  const Entity entity = world.spawn(Health{});
  Subscription hook =
      world.on_set<Health>([&](Entity, const Health&) { world.set(entity, Health{}); });
  EXPECT_ERROR(limit, world.set(entity, Health{}));
  hook.cancel();

  hook = world.on_add<Frozen>([&](Entity, const Frozen&) { world.spawn_many(3, Frozen{}); });
  EXPECT_ERROR(limit, world.spawn(Frozen{}));
  EXPECT_EQ(world.size(), world.query<>().count());
  hook.cancel();
  world.clear();

  Entity next;
  for (int count = 0; count < 100'000; ++count) {
    next = world.spawn(next);
  }
  world.on_remove<Entity>([&](Entity, const Entity& link) { world.destroy(link); });
  world.destroy(next);
  EXPECT_EQ(world.size(), 0U);
}

TEST(Hooks, OneThatThrowsStopsNeitherTheCallNorTheOthers) {
  World world;
  int later = 0;
  world.on_remove<Health>([](Entity, const Health&) { throw std::logic_error("first"); });
  world.on_remove<Health>(
      [&](Entity, const Health&) { throw std::range_error(std::to_string(++later)); });
  const Entity entity = world.spawn(Health{});
  EXPECT_THROW(world.destroy(entity), std::logic_error);
  EXPECT_EQ(later, 1);
  EXPECT_FALSE(world.alive(entity));
  EXPECT_NO_THROW(world.flush());
}

TEST(Hooks, CancelStopsAHookAtOnceAndFreesIt) {
  World world;
  int calls = 0;
  Subscription second;
  world.on_add<Health>([&](Entity, const Health&) { second.cancel(); });
  second = world.on_add<Health>([&, witness = Witness()](Entity, const Health&) { ++calls; });
  EXPECT_EQ(Witness::living.size(), 1U);
  world.spawn_many(2, Health{});
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(Witness::living.size(), 0U);
  Subscription().cancel();
}

TEST(Hooks, NeverHearOfASpawnManyThatFailed) {
  World world;
  int calls = 0;
  world.on_add<Health>([&](Entity, const Health&) { ++calls; });
  world.query<Health>().on_enter([&](Entity) { ++calls; });
  const auto spawn = [&] {
    EXPECT_THROW(world.spawn_many(5,
                                  [](std::size_t row) {
                                    return row < 3 ? std::tuple{Health{}}
                                                   : throw std::logic_error("row 3");
                                  }),
                 std::logic_error);
  };
  spawn();
  in_loop(world, spawn);
  world.spawn(Position{});
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(world.size(), 1U);
}

} // namespace
} // namespace test
