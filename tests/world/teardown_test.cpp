#include "support.hpp"

namespace test {
namespace {

/// Runs an action when the last owner is destroyed.
template <Storage Where> struct LastWords {
  static constexpr Traits traits{.storage = Where};
  explicit LastWords(std::function<void()> action)
      : owner(nullptr, [action = std::move(action)](void*) { action(); }) {}
  std::shared_ptr<void> owner;
};

SUITE_FOR_EACH_STORAGE(Destructors);

TYPED_TEST(Destructors, SeeAWholeWorldAndTheirCallsAreQueued) {
  using T = LastWords<TypeParam::storage>;
  const std::vector<std::function<void(World&, Entity)>> endings{
      [](World& world, Entity entity) { world.destroy(entity); },
      [](World& world, Entity entity) { world.remove<T>(entity); },
      [](World& world, Entity entity) { world.set(entity, T([] {})); },
      [](World& world, Entity) { world.clear(); }};
  for (const auto& end : endings) {
    World world;
    Entity heir;
    const Entity entity = world.spawn(Health{1}, T([&] {
                                        EXPECT_EQ(world.query<Health>().count(), world.size());
                                        heir = world.spawn(Health{2});
                                        world.add<Position>(heir);
                                      }));
    end(world, entity);
    EXPECT_EQ(world.get<Health>(heir).points, 2);
    EXPECT_TRUE(world.has<Position>(heir));
  }
}

TYPED_TEST(Destructors, MayMakeEveryCallAtTeardown) {
  using T = LastWords<TypeParam::storage>;
  CheckedMemory memory;
  int runs = 0;
  {
    World world{{.memory = &memory}};
    const Entity other = world.spawn(Health{});
    const T inner([&] { ++runs; });
    const auto words = [&] {
      return T([&world, &runs, other] {
        const T last([&] { ++runs, world.spawn(Counted<Storage::table>()); });
        world.set(world.spawn(Counted<Storage::sparse>()), last);
        world.spawn_many(2, Counted<Storage::bitmap>());
        world.clone(other);
        world.add<Frozen>(other);
        world.remove<Health>(other);
        world.enable(other, false);
        world.destroy_later(other);
        world.destroy(other);
        world.query<>().destroy_all();
        world.set_resource(Witness(), std::to_string(runs));
        world.on_add<Health>([witness = Witness()](Entity, const Health&) {});
        world.flush();
        world.dispose();
      });
    };
    world.spawn(words());
    world.set_resource(words());
    world.on_add<int>([held = words()](Entity, const int&) {});
    auto pipeline = std::make_unique<Pipeline>(world);
    pipeline->add("system", [held = words()] {});
    world.set_resource(std::move(pipeline));
  }
  EXPECT_EQ(runs, 5);
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Dispose, RunsHooksThenEndsSystemsInReverseThenValuesThenResources) {
  using T = LastWords<Storage::table>;
  Log log;
  const auto say = [&](const char* text) { return T([&log, text] { log.emplace_back(text); }); };
  World world;
  world.set_resource(say("old resource"));
  world.set_resource(say("new resource"), "new");
  const Entity entity = world.spawn(say("value"), Health{3});
  Pipeline pipeline{world};
  pipeline.add("first", [held = say("first system")] {});
  pipeline.add("second", [held = say("second system")] {});
  world.on_dispose(
      [&] { log.push_back("hook " + std::to_string(world.get<Health>(entity).points)); });
  world.on_dispose([&] { log.emplace_back("cancelled"); }).cancel();
  world.dispose();
  EXPECT_EQ(log, (Log{"hook 3", "second system", "first system", "value", "new resource",
                      "old resource"}));
}

TEST(Dispose, FinishesWhenAHookThrowsAndThenRethrows) {
  CheckedMemory memory;
  World world{{.memory = &memory}};
  int later = 0;
  world.spawn(Health{});
  world.on_dispose([] { throw std::logic_error("first"); });
  world.on_dispose([&] { ++later; });
  EXPECT_THROW(world.dispose(), std::logic_error);
  EXPECT_TRUE(world.disposed());
  EXPECT_EQ(later, 1);
  EXPECT_EQ(memory.bytes, 0U);

  World().on_dispose([] { throw std::logic_error("the destructor swallows this"); });
}

TEST(Dispose, LeavesAWorldThatIsEmptyOrRefuses) {
  World world;
  const Entity e = world.spawn(Health{}, Frozen{});
  const auto query = world.query<Health>();
  const Subscription hook = world.on_dispose([] {});
  Pipeline pipeline{world};
  world.dispose();

  EXPECT_FALSE(world.alive(e) || world.has<Health>(e) || query.contains(e) || world.enabled(e));
  EXPECT_EQ(world.try_get<Health>(e), nullptr);
  EXPECT_EQ(world.size() + query.count() + world.memory().total, 0U);
  world.dispose();
  world.flush();
  hook.cancel();
  const std::vector<std::function<void()>> calls{
      [&] { world.spawn(); },
      [&] { world.spawn_many(1); },
      [&] { world.clone(e); },
      [&] { world.destroy(e); },
      [&] { world.destroy_later(e); },
      [&] { world.add<Frozen>(e); },
      [&] { world.set(e, Health{}); },
      [&] { world.remove<Frozen>(e); },
      [&] { (void)world.get<Health>(e); },
      [&] { world.enable(e, true); },
      [&] { world.enable<Health>(e, true); },
      [&] { (void)world.query<Health>(); },
      [&] { world.on_add<Health>([](Entity, const Health&) {}); },
      [&] { world.on_dispose([] {}); },
      [&] { world.set_resource(1); },
      [&] { (void)world.resource<int>(); },
      [&] { world.compact(); },
      [&] { world.clear(); },
      [&] { query.each([](Health&) {}); },
      [&] { query.each_chunk([](auto) {}); },
      [&] { (void)query.begin(); },
      [&] { (void)query.entities(); },
      [&] { query.on_enter([](Entity) {}); },
      [&] { query.destroy_all(); },
      [&] { pipeline.run(0); },
      [&] { pipeline.add("late", [] {}); },
      [&] { const Pipeline late{world}; }};
  for (std::size_t number = 0; number < calls.size(); ++number) {
    EXPECT_EQ(code_of(calls[number]), Errc::disposed) << "call " << number;
  }
}

TEST(Teardown, HandlesFollowAMovedWorld) {
  World first;
  const Entity entity = first.spawn(Health{});
  const auto query = first.query<Health>();
  Pipeline pipeline{first};
  pipeline.add("spawn", [](World& world) { world.spawn(Health{}); });
  World second = std::move(first);
  pipeline.run(0);
  World third;
  const auto replaced = third.query<Health>();
  third = std::move(second);
  pipeline.run(0);
  EXPECT_TRUE(first.disposed() && second.disposed());
  EXPECT_TRUE(third.alive(entity));
  EXPECT_EQ(query.count(), 3U);
  EXPECT_ERROR(disposed, replaced.entities());
}

TEST(Teardown, HandlesOutliveTheWorldAndItsMemory) {
  std::vector<Query<Health>> queries(2);
  Subscription hook;
  std::optional<Pipeline> pipeline;
  std::optional<decltype(queries[0].begin())> row;
  {
    CheckedMemory memory;
    World world{{.memory = &memory}};
    world.spawn(Health{});
    queries[0] = world.query<Health>();
    queries.resize(50, queries[0]);
    hook = world.on_dispose([] {});
    pipeline.emplace(world).add("system", [kept = queries[0]](Query<Health>) {});
    row.emplace(queries[0].begin());
    EXPECT_EQ(queries.back().count(), 1U);
  }
  for (const Query<Health>& query : queries) {
    EXPECT_EQ(Query<Health>(query).count(), 0U);
  }
  hook.cancel();
  EXPECT_ERROR(disposed, pipeline->run(0));
}

} // namespace
} // namespace test
