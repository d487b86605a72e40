#include "support.hpp"
#include "threads/executors.hpp"

namespace test {
namespace {

TEST(Schedule, SystemsThatDoNotConflictOverlap) {
  World world{{.threads = 3}};
  Pipeline pipeline{world};
  Rendezvous rendezvous(3);
  pipeline.add("write", [](Query<Health>) {});
  pipeline.add("a", [&](Query<const Health>) { EXPECT_TRUE(rendezvous.meet()); });
  pipeline.add("b", [&](Query<const Health>, ParallelCommands) { EXPECT_TRUE(rendezvous.meet()); });
  pipeline.add("c", [&](Query<Position>) { EXPECT_TRUE(rendezvous.meet()); });
  pipeline.run(0);
}

TEST(Schedule, PrepareCallsOverlap) {
  struct Loader {
    void prepare() const { EXPECT_TRUE(rendezvous->meet()); }
    void execute(World& /*world*/) {}
    Rendezvous* rendezvous;
  };
  World world{{.threads = 2}};
  Pipeline pipeline{world};
  Rendezvous rendezvous(2);
  pipeline.add("a", Loader{&rendezvous});
  pipeline.add("b", Loader{&rendezvous});
  pipeline.initialize();
}

TEST(Schedule, AThrowSkipsTheSameSystemsOnAnyNumberOfThreads) {
  for (const unsigned threads : {1U, 4U}) {
    World world{{.threads = threads}};
    Pipeline pipeline{world};
    std::atomic<int> ran = 0;
    pipeline.add("throws", [](Query<Health>, Time time) {
      if (time.tick == 0) {
        throw std::logic_error("the user's");
      }
    });
    pipeline.add("waits", [&](Query<const Health>) { ran += 1; });
    pipeline.add("free", [&](Query<Position>) { ran += 10; });
    pipeline.add("barrier", [&](Commands) { ran += 100; });
    EXPECT_THROW(pipeline.run(0), std::logic_error);
    EXPECT_EQ(ran.exchange(0), 10);
    pipeline.run(0);
    EXPECT_EQ(ran, 111);
  }
}

TEST(ParallelCommands, ApplyAtTheEndOfTheStageInSystemAndRowOrder) {
  ShufflingExecutor executor;
  World world{{.executor = &executor}};
  world.spawn_many(50, Position{});
  Pipeline pipeline{world, {.stages = {"update", "later"}}};
  for (const int base : {0, 50}) {
    pipeline.add(std::to_string(base),
                 [base](Query<const Position> rows, ParallelCommands commands) {
                   rows.par_each(
                       [&](Entity entity, const Position&) {
                         const Pending made = commands.spawn(Frozen{});
                         commands.set(made, Health{base + static_cast<int>(entity.index())});
                       },
                       {.grain = 4});
                 });
  }
  std::vector<std::size_t> counts;
  const auto count = [&](World& same) { counts.push_back(same.size()); };
  pipeline.add("same stage", count);
  pipeline.add("next stage", count, {.stage = "later"});
  pipeline.run(0);
  EXPECT_EQ(counts, (std::vector<std::size_t>{50, 150}));
  for (auto [entity, health] : world.query<const Health>()) {
    EXPECT_EQ(static_cast<int>(entity.index()), 50 + health.points);
  }
}

TEST(ParallelCommands, APendingLastsForItsStage) {
  World world;
  Pipeline pipeline{world};
  Pending kept;
  pipeline.add("spawn", [&](ParallelCommands commands) {
    EXPECT_ERROR(bad_argument, commands.destroy(kept));
    kept = commands.spawn(Counted<Storage::table>(1));
    commands.destroy(commands.clone(kept));
  });
  pipeline.run(0);
  pipeline.run(0);
  EXPECT_EQ(world.size(), 2U);
  EXPECT_EQ(Witness::living.size(), 2U);
}

Task noting_its_end(std::atomic<int>* ends) {
  const std::shared_ptr<void> guard(nullptr, [ends](void*) { ++*ends; });
  co_await frames(99);
}

TEST(Schedule, AnotherSystemMayCancelATask) {
  World world{{.threads = 4}};
  Pipeline pipeline{world};
  std::atomic<int> ends = 0;
  TaskHandle handle;
  pipeline.add("owner", [&](Tasks tasks, Time time) {
    if (time.tick == 0) {
      handle = tasks.start(noting_its_end(&ends));
    }
  });
  pipeline.run(0);
  pipeline.add("first", [&] { handle.cancel(); });
  pipeline.add("second", [&] { handle.cancel(); });
  pipeline.run(0);
  EXPECT_EQ(ends, 1);
}

} // namespace
} // namespace test
