#include "base/unwind.hpp"
#include "support.hpp"

#include <cmath>

namespace test {
namespace {

/// A system that starts what a test gives it, in its next run.
class Stage {
public:
  explicit Stage(std::pmr::memory_resource* memory = nullptr) : world({.memory = memory}) {
    pipeline.add("tasks", [this](Tasks tasks, World&) {
      if (next_) {
        std::exchange(next_, {})(tasks);
      }
    });
  }
  void run_with(std::function<void(Tasks)> step) {
    next_ = std::move(step);
    pipeline.run(0.25F);
  }
  TaskHandle start(Task task) {
    TaskHandle handle;
    run_with([&](Tasks tasks) { handle = tasks.start(std::move(task)); });
    return handle;
  }
  /// How many runs it takes until the task is done, up to 100.
  int runs_until_done(const TaskHandle& handle) {
    int runs = 0;
    for (; !handle.done() && runs < 100; ++runs) {
      pipeline.run(0.25F);
    }
    return runs;
  }

  World world;
  Pipeline pipeline{world};

private:
  std::function<void(Tasks)> next_;
};

template <class Wait> Task waiting_for(Wait wait) { co_await std::move(wait); }

Task counting(int* count) {
  const Witness witness;
  for (;;) {
    ++*count;
    co_await frames(1);
  }
}

Task signing(Log* log, std::string name, int pause) {
  for (;;) {
    log->push_back(name);
    co_await frames(pause);
  }
}

TEST(Tasks, RunToTheirFirstWaitAndThenResumeAfterTheirSystemNewestFirst) {
  Log log;
  Stage stage;
  stage.run_with([&](Tasks tasks) {
    tasks.start(signing(&log, "a", 1));
    tasks.start(signing(&log, "b", 2));
    tasks.start(signing(&log, "c", 1));
  });
  stage.run_with([&](Tasks) { log.emplace_back("|"); });
  stage.run_with([&](Tasks) { log.emplace_back("|"); });
  EXPECT_EQ(log, (Log{"a", "b", "c", "|", "c", "a", "|", "c", "b", "a"}));
}

TEST(Tasks, WaitForFramesSecondsAndPredicates) {
  Stage stage;
  const auto runs_for = [&](const auto& wait) {
    return stage.runs_until_done(stage.start(waiting_for(wait)));
  };
  EXPECT_EQ(runs_for(frames(0)), 0);
  EXPECT_EQ(runs_for(frames(1)), 1);
  EXPECT_EQ(runs_for(frames(7)), 7);
  EXPECT_EQ(runs_for(seconds(0)), 1);
  EXPECT_EQ(runs_for(seconds(1)), 4);
  EXPECT_EQ(runs_for(seconds(1.01)), 5);
  int asked = 0;
  EXPECT_EQ(runs_for(until(std::function([&] { return ++asked == 4; }))), 3);
  EXPECT_EQ(runs_for(until(std::function([] { return true; }))), 0);
  EXPECT_ERROR(bad_argument, runs_for(seconds(std::nan(""))));
}

TaskOf<std::unique_ptr<int>> sum_to(int number) {
  if (number == 0) {
    co_await frames(1);
    co_return std::make_unique<int>(0);
  }
  std::unique_ptr<int> sum = co_await sum_to(number - 1);
  *sum += 2;
  co_return sum;
}
Task store_sum(int number, int* out) { *out = *co_await sum_to(number); }

TEST(Tasks, NestToAnyDepthAndReturnValues) {
  Stage stage;
  int sum = 0;
  EXPECT_EQ(stage.runs_until_done(stage.start(store_sum(100'000, &sum))), 1);
  EXPECT_EQ(sum, 200'000);
  stage.start(store_sum(100'000, &sum)).cancel();
}

Task throwing(int pause) {
  co_await frames(pause);
  throw std::logic_error("the user's");
}
Task catching(Log* log) {
  try {
    co_await throwing(1);
  } catch (const std::logic_error& error) {
    log->emplace_back(error.what());
  }
}

TEST(Tasks, AnExceptionGoesToTheAwaiterOrElseToTheCallerAndSparesTheOthers) {
  Log log;
  int count = 0;
  Stage stage;
  EXPECT_EQ(stage.runs_until_done(stage.start(catching(&log))), 1);
  EXPECT_EQ(log, Log{"the user's"});
  EXPECT_THROW(stage.start(throwing(0)), std::logic_error);
  stage.start(counting(&count));
  const TaskHandle handle = stage.start(throwing(1));
  EXPECT_THROW(stage.pipeline.run(0), std::logic_error);
  EXPECT_TRUE(handle.done());
  EXPECT_EQ(count, 3);
}

TEST(Tasks, CancelDestroysTheFrameAndAHandleOutlivesTheWorld) {
  int count = 0;
  TaskHandle survivor;
  {
    Stage stage;
    const TaskHandle handle = stage.start(counting(&count));
    EXPECT_EQ(Witness::living.size(), 1U);
    handle.cancel();
    EXPECT_EQ(Witness::living.size(), 0U);
    survivor = stage.start(counting(&count));
    EXPECT_EQ(count, 2);
    EXPECT_FALSE(survivor.done());
  }
  survivor.cancel();
  EXPECT_TRUE(survivor.done());
  EXPECT_EQ(Witness::living.size(), 0U);
}

Task logging_its_end(Log* log, std::size_t number) {
  const detail::OnExit ending([&] { log->push_back(std::to_string(number)); });
  co_await frames(1000);
}

TEST(Tasks, ThoseCancelledByAnotherSystemEndLaterAndNewestFirst) {
  Log log;
  Stage stage;
  std::vector<TaskHandle> handles(6);
  for (std::size_t number = 0; number < handles.size(); ++number) {
    handles[number] = stage.start(logging_its_end(&log, number));
  }
  stage.pipeline.add("cancel", [&](Query<const Health>) {
    for (const std::size_t number : {2U, 5U, 0U, 4U, 2U, 1U}) {
      handles[number].cancel();
    }
    log.emplace_back("cancelled");
  });
  stage.pipeline.run(0);
  EXPECT_EQ(log, (Log{"cancelled", "5", "4", "2", "1", "0"}));
  EXPECT_FALSE(handles[3].done());
}

TEST(Tasks, APredicateCancelsEvenASleeper) {
  Stage stage;
  const TaskHandle handle = stage.start(waiting_for(frames(1000)));
  stage.pipeline.run(0);
  int asked = 0;
  handle.cancel_if([&] { return ++asked == 3; });
  EXPECT_EQ(stage.runs_until_done(handle), 3);
}

TEST(Tasks, AScopeEndsWithItsEntityOrComponent) {
  Stage stage;
  const Entity entity = stage.world.spawn(Health{});
  int whole = 0;
  int healthy = 0;
  stage.run_with([&](Tasks tasks) {
    tasks.start(counting(&whole)).scope(entity);
    tasks.start(counting(&healthy)).scope<Health>(entity);
  });
  stage.run_with([&](Tasks) { stage.world.remove<Health>(entity); });
  stage.run_with([&](Tasks) { stage.world.destroy(entity); });
  EXPECT_EQ(std::pair(whole, healthy), std::pair(2, 1));
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Tasks, OneGivesWayToTheNextOnItsEntity) {
  Stage stage;
  const Entities e = stage.world.spawn_many(2);
  const TaskHandle first = stage.start(waiting_for(frames(99))).scope_until_next(e[0]);
  stage.start(waiting_for(frames(99))).scope(e[1]);
  EXPECT_FALSE(first.done());
  const TaskHandle second = stage.start(waiting_for(frames(99))).scope(e[0]);
  EXPECT_TRUE(first.done());
  stage.start(waiting_for(frames(99))).scope(e[0]);
  EXPECT_FALSE(second.done());
}

Task quitting(Log* log) {
  co_await waiting_for(cancel_task());
  log->emplace_back("unreached");
}
Task resigning(Log* log) {
  co_await frames(1);
  (co_await this_task()).cancel();
  log->emplace_back("goes on to its next wait");
  co_await frames(1);
  log->emplace_back("unreached");
}

TEST(Tasks, CancelThemselvesFromInside) {
  Log log;
  Stage stage;
  EXPECT_TRUE(stage.start(quitting(&log)).done());
  EXPECT_EQ(stage.runs_until_done(stage.start(resigning(&log))), 1);
  stage.pipeline.run(0);
  EXPECT_EQ(log, Log{"goes on to its next wait"});
}

Task waiting_in_a_loop(World* world) {
  for (auto [entity, health] : world->query<Health>()) {
    world->add<Frozen>(entity);
    co_await frames(1);
  }
}

TEST(Tasks, MayStartInsideALoopButNotWaitInOne) {
  Stage stage;
  const Entity entity = stage.world.spawn(Health{});
  EXPECT_ERROR(during_iteration, stage.start(waiting_in_a_loop(&stage.world)));
  EXPECT_TRUE(stage.world.has<Frozen>(entity));
  TaskHandle handle;
  stage.run_with([&](Tasks tasks) {
    stage.world.query<Health>().each(
        [&](Health&) { handle = tasks.start(waiting_for(frames(2))); });
    EXPECT_ERROR(bad_argument, tasks.start(Task()));
  });
  EXPECT_EQ(stage.runs_until_done(handle), 2);
}

TEST(Tasks, RestWithADisabledSystemAndEndWithARemovedOne) {
  int count = 0;
  Stage stage;
  const TaskHandle handle = stage.start(counting(&count));
  stage.pipeline.enable("tasks", false);
  stage.pipeline.run(0);
  EXPECT_EQ(count, 1);
  stage.pipeline.remove("tasks");
  EXPECT_TRUE(handle.done());
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Tasks, FramesComeFromAPoolInTheWorldsMemory) {
  CheckedMemory memory;
  Stage stage(&memory);
  const auto wave = [&] {
    stage.run_with([](Tasks tasks) {
      for (int count = 0; count < 1000; ++count) {
        tasks.start(waiting_for(frames(1)));
      }
    });
    stage.pipeline.run(0);
  };
  const std::size_t cold = memory.bytes;
  wave();
  EXPECT_GT(memory.bytes, cold + 200'000);
  const std::size_t warm = memory.allocations;
  wave();
  EXPECT_EQ(memory.allocations, warm);
  stage.world.compact();
  EXPECT_LT(memory.bytes, cold + 10'000);
}

} // namespace
} // namespace test
