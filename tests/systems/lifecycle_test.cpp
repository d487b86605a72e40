#include "support.hpp"

namespace test {
namespace {

struct Diarist {
  void note(const std::string& step) {
    log->push_back(step + ' ' + name);
    if (step == fails_in) {
      fails_in.clear();
      throw std::logic_error(step);
    }
  }
  void prepare() { note("prepare"); }
  void initialize(World& /*world*/) { note("initialize"); }
  void execute() { note("execute"); }
  void finalize(Query<const Health> query) { note("finalize" + std::to_string(query.count())); }

  Log* log;
  std::string name;
  std::string fails_in{};
};

TEST(Lifecycle, AllPrepareThenAllInitializeAndFinalizeInReverseOnAReadableWorld) {
  Log log;
  World world;
  world.spawn(Health{});
  Pipeline pipeline{world};
  pipeline.add("b", Diarist{&log, "b"});
  pipeline.add("a", Diarist{&log, "a"}, {.order = -1});
  EXPECT_EQ(log, Log{});
  pipeline.run(0);
  world.dispose();
  EXPECT_EQ(log, (Log{"prepare a", "prepare b", "initialize a", "initialize b", "execute a",
                      "execute b", "finalize1 b", "finalize1 a"}));
}

TEST(Lifecycle, APipelineThatIsAssignedToFinalizesItsSystemsAndTakesTheOthers) {
  Log log;
  World world;
  Pipeline pipeline{world};
  pipeline.add("a", Diarist{&log, "a"});
  pipeline.initialize();
  {
    Pipeline other{world};
    other.add("b", Diarist{&log, "b"});
    pipeline = std::move(other);
  }
  pipeline.run(0);
  EXPECT_EQ(log, (Log{"prepare a", "initialize a", "finalize0 a", "prepare b", "initialize b",
                      "execute b"}));
}

TEST(Lifecycle, AHookThatThrowsIsCalledAgainAndTheOthersAreNot) {
  Log log;
  World world;
  Pipeline pipeline{world};
  pipeline.add("a", Diarist{&log, "a", "initialize"});
  pipeline.add("b", Diarist{&log, "b", "prepare"});
  EXPECT_THROW(pipeline.initialize(), std::logic_error);
  EXPECT_THROW(pipeline.initialize(), std::logic_error);
  pipeline.initialize();
  EXPECT_EQ(log, (Log{"prepare a", "prepare b", "prepare b", "initialize a", "initialize a",
                      "initialize b"}));
}

TEST(Lifecycle, OnlyASystemThatBeganIsFinalizedAndDisposeOutlastsAThrow) {
  Log log;
  World world;
  Pipeline pipeline{world};
  pipeline.add("a", Diarist{&log, "a"});
  pipeline.add("b", Diarist{&log, "b", "finalize0"});
  pipeline.initialize();
  pipeline.add("unstarted", Diarist{&log, "unstarted"});
  log.clear();
  EXPECT_THROW(world.dispose(), std::logic_error);
  EXPECT_TRUE(world.disposed());
  EXPECT_EQ(log, (Log{"finalize0 b", "finalize0 a"}));
}

TEST(Lifecycle, ReplaceKeepsThePlaceAndRemoveFinalizes) {
  Log log;
  World world;
  Pipeline pipeline{world};
  pipeline.add("first", Diarist{&log, "old"});
  pipeline.add("second", Diarist{&log, "second"});
  pipeline.initialize();
  log.clear();
  pipeline.replace("first", Diarist{&log, "new"});
  pipeline.run(0);
  pipeline.remove("second");
  EXPECT_EQ(log, (Log{"finalize0 old", "prepare new", "initialize new", "execute new",
                      "execute second", "finalize0 second"}));
  EXPECT_TRUE(pipeline.has("first") && !pipeline.has("second"));
  EXPECT_ERROR(bad_argument, pipeline.remove("second"));
  EXPECT_ERROR(bad_argument, pipeline.replace("second", [] {}));
  EXPECT_ERROR(bad_argument, pipeline.enable("second", true));
}

TEST(Lifecycle, AReplacementInheritsUnreadEventsAndTheSwitch) {
  World world;
  Pipeline pipeline{world};
  pipeline.add("listen", [](Reader<int> numbers) { numbers.read(); });
  world.emit(1);
  pipeline.run(0);
  world.emit(2);
  pipeline.enable("listen", false);
  std::vector<int> heard;
  pipeline.replace("listen", [&](Reader<int> numbers) { heard = list_of(numbers.read()); });
  EXPECT_FALSE(pipeline.enabled("listen"));
  pipeline.enable("listen", true);
  pipeline.run(0);
  EXPECT_EQ(heard, std::vector{2});
}

TEST(Lifecycle, ASwitchThrownDuringATickCountsFromTheNext) {
  World world;
  Pipeline pipeline{world};
  int runs = 0;
  pipeline.add("switch", [&] { pipeline.enable("count", false); });
  pipeline.add("count", [&] { ++runs; });
  pipeline.run(0);
  pipeline.run(0);
  EXPECT_EQ(runs, 1);
}

TEST(SystemResources, ScopedAndNamedOnesAreDistinct) {
  World world;
  world.set_resource(1);
  world.set_resource(20, "bonus");
  const auto add_up = [](Scoped<int> total, Scoped<const int, "bonus"> own, Res<const int> plain,
                         Res<const int, "bonus"> named) { *total += *own + *plain + *named; };
  Pipeline first{world};
  Pipeline second{world};
  first.add("add", add_up);
  second.add("add", add_up);
  first.set_resource(4000);
  first.set_resource(300, "bonus");
  first.run(0);
  EXPECT_EQ(first.resource<int>(), 4321);
  EXPECT_FALSE(second.has_resource<int>());
  EXPECT_MENTIONS(error_of([&] { second.run(0); }), "the pipeline's set_resource");
}

TEST(CommandsFor, SpawnsAndEditsItsTypesAndUpdateOnlyOverwrites) {
  World world;
  const Entity placed = world.spawn(Position{}, Frozen{});
  const Entity bare = world.spawn();
  Pipeline pipeline{world};
  pipeline.add("edit", [&](CommandsFor<Frozen, Create<Health>, Update<Position>> commands) {
    commands.set(bare, Position{1, 1});
    commands.set(placed, Position{2, 2});
    commands.remove<Frozen>(placed);
    commands.spawn(Health{3}, Frozen{});
  });
  EXPECT_ERROR(missing_component, pipeline.run(0));
  EXPECT_FALSE(world.has<Position>(bare) || world.has<Frozen>(placed));
  EXPECT_EQ(world.get<Position>(placed).x, 2);
  EXPECT_EQ((world.query<Health, Frozen>().count()), 1U);
}

TEST(Entitlements, TwoParametersOfOneSystemMayOverlap) {
  World world;
  const Entity entity = world.spawn(Health{1});
  world.spawn(Health{2});
  Pipeline pipeline{world};
  pipeline.add("pairs", [&](Query<Health> outer, Query<const Health> inner) {
    inner.each([&](const Health& other) { outer.get_mut<Health>(entity).points += other.points; });
  });
  pipeline.run(0);
  EXPECT_EQ(world.get<Health>(entity).points, 4);
}

Task nap(Witness /*witness*/) { co_await frames(2); }

TEST(PipelineMemory, AFailedAllocationLeavesItUsableAndLeaksNothing) {
  int failures = 0;
  for (int step = 0, blown = 1; blown != 0; ++step) {
    CheckedMemory memory;
    World world{{.memory = &memory}};
    world.spawn_many(4, Health{});
    Pipeline pipeline{world, {.ordering = Ordering::data_flow, .profile = true}};
    const auto send = [](Query<Health> rows, Writer<Witness> events, ParallelCommands commands) {
      rows.par_each([&](Health&) { events.emit(Witness()), commands.spawn(Witness()); },
                    {.grain = 2});
    };
    const auto listen = [](Reader<Witness> events, Tasks tasks) {
      events.read();
      tasks.start(nap(Witness())).cancel_if([] { return false; });
    };
    memory.fuse.arm(step);
    try {
      pipeline.add("listen", listen, {.run_if = [] { return true; }});
      pipeline.add("send", send, {.after = "none"});
      pipeline.run(0);
      pipeline.replace("listen", listen);
      pipeline.run(0);
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    blown = memory.fuse.blown() ? 1 : 0;
    memory.fuse.disarm();
    const std::size_t before = world.size();
    pipeline.run(0);
    ASSERT_EQ(world.size(), before + (pipeline.has("send") ? 4 : 0)) << step;
    world.dispose();
    ASSERT_EQ(Witness::living.size(), 0U) << step;
  }
  EXPECT_GT(failures, 50);
}

} // namespace
} // namespace test
