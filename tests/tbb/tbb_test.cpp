#include "support.hpp"

#include <muster/tbb.hpp>

namespace test {
namespace {

TEST(Tbb, RunsOverlappingSystemsAndTheirLoopsInTheArena) {
  tbb::task_arena arena(2);
  TbbExecutor executor(arena);
  World world{{.executor = &executor}};
  world.spawn_many(10'000, Health{1}, Position{});
  Pipeline pipeline{world};
  pipeline.add("heal", [](Query<Health> rows) {
    EXPECT_GE(tbb::this_task_arena::current_thread_index(), 0);
    rows.par_each([](Health& health) { health.points *= 3; });
  });
  pipeline.add("move", [](Query<Position> rows) { rows.par_each([](Position& p) { p.x += 2; }); });
  pipeline.run(0);
  const auto product = [](const Health& health, const Position& p) { return health.points * p.x; };
  EXPECT_EQ((world.query<const Health, const Position>().par_reduce(0.0F, product)), 60'000);
}

} // namespace
} // namespace test
