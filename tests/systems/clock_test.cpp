#include "support.hpp"

#include <limits>

namespace test {
namespace {

using Deltas = std::vector<float>;

TEST(FixedStep, RunsAWholeTickForEachStepInTheBalance) {
  World world;
  Pipeline pipeline{world, {.fixed_step = 0.25}};
  Deltas seen;
  pipeline.add("clock", [&](World& same, Time time) {
    EXPECT_EQ(same.size(), 0U) << "each tick ends with a flush";
    same.destroy_later(same.spawn());
    seen.push_back(time.delta);
  });
  pipeline.run(0.125F);
  EXPECT_EQ(seen, Deltas{});
  EXPECT_EQ(pipeline.alpha(), 0.5F);
  pipeline.run(0.6875F);
  EXPECT_EQ(seen, Deltas(3, 0.25F));
  EXPECT_EQ(pipeline.alpha(), 0.25F);
}

TEST(FixedStep, DropsWhatIsBeyondTheMostSteps) {
  World world;
  Pipeline usual{world, {.fixed_step = 1}};
  usual.run(100.5F);
  EXPECT_EQ(usual.clock(), (PipelineClock{8, 8, 0.5}));
  Pipeline brief{world, {.fixed_step = 1, .max_steps = 2}};
  brief.run(3);
  brief.run(0);
  EXPECT_EQ(brief.clock().tick, 2U);
}

TEST(FixedStep, ADeltaOfOneStepIsAlwaysOneTick) {
  for (const int rate : {10, 30, 60, 100, 144}) {
    World world;
    Pipeline pipeline{world, {.fixed_step = 1.0 / rate}};
    for (std::uint64_t run = 1; run <= 2000; ++run) {
      pipeline.run(1.0F / static_cast<float>(rate));
      ASSERT_EQ(pipeline.clock().tick, run) << rate;
    }
  }
}

TEST(Clock, CanBeSetAndRefusesNonsense) {
  World world;
  Pipeline pipeline{world};
  Time seen;
  pipeline.add("clock", [&](Time time) { seen = time; });
  pipeline.set_clock({.tick = 40, .elapsed = 2});
  EXPECT_ERROR(bad_argument, pipeline.set_clock({.balance = -1}));
  EXPECT_ERROR(bad_argument, pipeline.run(-1));
  EXPECT_ERROR(bad_argument, pipeline.run(std::numeric_limits<float>::quiet_NaN()));
  EXPECT_ERROR(bad_argument, Pipeline(world, {.fixed_step = -1}));
  EXPECT_ERROR(bad_argument, Pipeline(world, {.max_steps = 0}));
  pipeline.run(0.5F);
  EXPECT_EQ(std::pair(seen.tick, seen.elapsed), std::pair(std::uint64_t{40}, 2.5));
}

TEST(Every, ASystemGetsTheDeltaOfTheTicksThatItSatOut) {
  World world;
  Pipeline pipeline{world};
  Deltas seen;
  pipeline.add("slow", [&](Time time) { seen.push_back(time.delta); }, {.every = 3});
  for (int tick = 1; tick <= 8; ++tick) {
    pipeline.run(static_cast<float>(tick));
  }
  EXPECT_EQ(seen, (Deltas{1, 2 + 3 + 4, 5 + 6 + 7}));
}

TEST(RunIf, SkipsTheSystemAndKeepsItsEvents) {
  World world;
  world.set_resource(false);
  Pipeline pipeline{world};
  std::vector<std::size_t> seen;
  pipeline.add("listen", [&](Reader<int> numbers) { seen.push_back(numbers.read().size()); },
               {.run_if = [](Res<const bool> on) { return *on; }});
  for (int tick = 0; tick < 4; ++tick) {
    world.emit(tick);
    world.set_resource(tick >= 2);
    pipeline.run(0);
  }
  EXPECT_EQ(seen, (std::vector<std::size_t>{3, 1}));
}

} // namespace
} // namespace test
