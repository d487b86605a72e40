#include "support.hpp"

namespace test {
namespace {

void heal_all(Query<Health> query) {
  query.each([](Health& health) { ++health.points; });
}

struct Doubler {
  void execute(const Query<Health>& query) {
    query.each([this](Health& health) { health.points *= ++factor; });
  }
  int factor = 1;
};

TEST(Pipeline, RunsFunctionsLambdasAndObjectsInOrder) {
  World world;
  const Entity entity = world.spawn(Health{});
  Pipeline pipeline{world};
  pipeline.add("function", heal_all);
  pipeline.add("object", Doubler{});
  pipeline.add("lambda",
               [entity, bonus = std::make_unique<int>(0)](Query<Health>& query) mutable noexcept {
                 query.get_mut<Health>(entity).points += ++*bonus;
               });
  pipeline.run(0);
  pipeline.run(0);
  EXPECT_EQ(world.get<Health>(entity).points, ((((1 * 2) + 1) + 1) * 3) + 2);
  EXPECT_EQ(pipeline.order(), (Log{"function", "object", "lambda"}));
  EXPECT_ERROR(bad_argument, pipeline.add("object", [] {}));
}

TEST(Pipeline, ListsItsStagesAndGivesASystemBack) {
  struct Counter {
    void execute() { ++runs; }
    int runs = 0;
  };
  World world;
  Pipeline pipeline(world, {.stages = {"early", "late"}});
  pipeline.add("count", Counter{}, {.stage = "late"});
  pipeline.add("idle", [] {});
  pipeline.run(0);
  EXPECT_EQ(pipeline.stages(), (Log{"early", "late"}));
  EXPECT_EQ(pipeline.order("late"), Log{"count"});
  EXPECT_EQ(pipeline.get<Counter>("count").runs, 1);
  EXPECT_ERROR(type_conflict, pipeline.get<Counter>("idle"));
  EXPECT_ERROR(bad_argument, pipeline.order("never"));
}

TEST(Pipeline, TimeCountsTicksAndSeconds) {
  World world;
  Pipeline pipeline{world};
  std::vector<std::tuple<float, double, std::uint64_t>> seen;
  pipeline.add("clock", [&](Time time) { seen.emplace_back(time.delta, time.elapsed, time.tick); });
  pipeline.run(0.5F);
  pipeline.run(0.25F);
  EXPECT_EQ(seen, (decltype(seen){{0.5F, 0.5, 0}, {0.25F, 0.75, 1}}));
}

TEST(Pipeline, AResourceMayComeAfterItsSystemButNotAfterTheRun) {
  World world;
  Pipeline pipeline{world};
  pipeline.add("score", [](Res<int> total, Res<const Health> gain) { *total += gain->points; });
  world.set_resource(0);
  const std::optional<Error> error = error_of([&] { pipeline.run(0); });
  EXPECT_EQ(error->code(), Errc::missing_resource);
  EXPECT_NE(std::string(error->what()).find("\"score\""), std::string::npos);
  world.set_resource(Health{2});
  pipeline.run(0);
  world.set_resource(Health{5});
  pipeline.run(0);
  EXPECT_EQ(world.resource<int>(), 7);
}

TEST(Pipeline, ATickEndsWithFlushUnlessToldNotTo) {
  World world;
  const Entity entity = world.spawn();
  world.destroy_later(entity);
  Pipeline(world, {.flush = false}).run(0);
  EXPECT_TRUE(world.alive(entity));
  Pipeline(world).run(0);
  EXPECT_FALSE(world.alive(entity));
}

TEST(Pipeline, CannotRunOrGrowInsideItselfOrALoop) {
  World world;
  Pipeline outer{world};
  Pipeline flushing{world};
  Pipeline inner{world, {.flush = false}};
  int inner_runs = 0;
  inner.add("count", [&] {
    ++inner_runs;
    EXPECT_ERROR(during_iteration, inner.run(0));
  });
  outer.add("nest", [&](World&) {
    EXPECT_ERROR(during_iteration, outer.add("more", [] {}));
    EXPECT_ERROR(during_iteration, flushing.run(0));
    inner.run(0);
  });
  outer.run(0);
  in_loop(world, [&] { EXPECT_ERROR(during_iteration, inner.run(0)); });
  EXPECT_EQ(inner_runs, 1);
}

TEST(Pipeline, ProfileCountsEachSystemsRuns) {
  World world;
  Pipeline pipeline{world, {.profile = true}};
  pipeline.add("early", [] {});
  pipeline.run(0);
  pipeline.add("late", [] {});
  pipeline.run(0);
  const std::vector<SystemTiming> timings = pipeline.timings();
  ASSERT_EQ(timings.size(), 2U);
  EXPECT_EQ(timings[0].runs, 2U);
  EXPECT_EQ(timings[1].name, "late");
  EXPECT_EQ(timings[1].runs, 1U);
}

TEST(Pipeline, MovesAndEndsItsSystemsWhenItEnds) {
  World world;
  int runs = 0;
  {
    Pipeline first{world};
    first.add("count", [&, witness = Witness()] { ++runs; });
    Pipeline second = std::move(first);
    second.run(0);
    EXPECT_ERROR(disposed, first.run(0));
  }
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(Witness::living.size(), 0U);
}

SUITE_FOR_EACH_STORAGE(CommandsOf);

TYPED_TEST(CommandsOf, ASystemApplyWhenItEnds) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entity entity = world.spawn(T{1});
  Pipeline pipeline{world};
  pipeline.add("edit", [&](Query<const T> query, Commands commands) {
    query.each([commands](Entity row, const T&) { commands.remove<T>(row); });
    commands.set(entity, T{2});
    EXPECT_EQ(query.template get<T>(entity).value, 1);
  });
  int seen = 0;
  pipeline.add("read", [&](Query<const T> query) { seen = query.template get<T>(entity).value; });
  pipeline.run(0);
  EXPECT_EQ(seen, 2);
}

TYPED_TEST(CommandsOf, ALaterSystemAreDroppedForADeadEntity) {
  using T = Counted<TypeParam::storage>;
  World world;
  const Entity entity = world.spawn();
  Pipeline pipeline{world};
  pipeline.add("destroy", [&](Commands commands) { commands.destroy(entity); });
  pipeline.add("set", [&](Commands commands) { commands.set(entity, T(1)); });
  pipeline.run(0);
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(Witness::living.size(), 0U);
}

TYPED_TEST(CommandsOf, AWorldSystemMeetItsDirectCalls) {
  using T = Counted<TypeParam::storage>;
  World world;
  const Entity original = world.spawn(T(3), Frozen{});
  world.enable<Frozen>(original, false);
  Entities e;
  Pipeline pipeline{world};
  pipeline.add("both", [&](World& same, Commands commands) {
    e = {commands.spawn(T(1)), commands.spawn(T(2)), commands.clone(original)};
    same.set(e[0], Health{4});
    EXPECT_EQ(same.get<Health>(e[0]).points, 4);
    same.destroy(e[1]);
    same.add<Position>(e[2]);
  });
  pipeline.run(0);
  EXPECT_EQ(world.get<T>(e[0]).checked() + world.get<Health>(e[0]).points, 5);
  EXPECT_FALSE(world.alive(e[1]));
  EXPECT_EQ(world.get<T>(e[2]).checked(), 3);
  EXPECT_TRUE(world.has<Position>(e[2]) && world.has<Frozen>(e[2]) && !world.enabled<Frozen>(e[2]));
  EXPECT_EQ(Witness::living.size(), 3U);
}

TEST(Commands, ApplyEvenIfTheSystemThrows) {
  World world;
  Pipeline pipeline{world};
  int later = 0;
  pipeline.add("throw", [](Commands commands, Time time) {
    commands.spawn(Health{});
    if (time.tick == 0) {
      throw std::logic_error("the user's");
    }
  });
  pipeline.add("later", [&] { ++later; });
  EXPECT_THROW(pipeline.run(0), std::logic_error);
  EXPECT_EQ(world.query<Health>().count(), 1U);
  EXPECT_EQ(later, 0);
  pipeline.run(0);
  EXPECT_EQ(later, 1);
}

TEST(Commands, AreNeededForTheBatchEditsOfASystem) {
  World world;
  world.spawn_many(3, Health{});
  Pipeline pipeline{world};
  pipeline.add("batch", [](Query<const Health> query, Commands commands) {
    EXPECT_ERROR(undeclared, query.destroy_all());
    World other;
    EXPECT_ERROR(bad_argument, other.query<Health>().destroy_all(commands));
    query.add_all<Frozen>(commands);
  });
  pipeline.run(0);
  EXPECT_EQ(world.query<Frozen>().count(), 3U);
}

} // namespace
} // namespace test
