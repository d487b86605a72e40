#include "support.hpp"
#include "threads/executors.hpp"

#include <filesystem>

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(ParEach);

TYPED_TEST(ParEach, VisitsEachMatchOnceWhateverTheGrain) {
  using T = Number<TypeParam::storage>;
  World world{{.threads = 4}};
  const Entities all = world.spawn_many(10'000, T{});
  const auto left_out = [](std::size_t at) { return at % 7 == 0 || (at > 4000 && at < 8500); };
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (left_out(at)) {
      world.add<Frozen>(all[at]);
    }
  }
  for (const std::size_t grain : {1U, 63U, 1000U, 99'999U}) {
    world.query<T, Without<Frozen>>().par_each([](T& number) { ++number.value; }, {.grain = grain});
  }
  for (std::size_t at = 0; at < all.size(); ++at) {
    ASSERT_EQ(world.get<T>(all[at]).value, left_out(at) ? 0 : 4) << at;
  }
}

TYPED_TEST(ParEach, EditsAndEventsTakeEffectInRowOrder) {
  using T = Number<TypeParam::storage>;
  ShufflingExecutor executor;
  World world{{.executor = &executor}};
  const Entities all = world.spawn_many(300, Health{});
  const Reader<Entity> reader = world.reader<Entity>();
  Entities added;
  world.on_add<T>([&](Entity entity, const T&) { added.push_back(entity); });
  world.query<const Health>().par_each(
      [&](Entity entity, const Health&) {
        world.add<T>(entity);
        world.emit(entity);
      },
      {.grain = 8});
  EXPECT_EQ(executor.runs, 1U);
  EXPECT_EQ(added, all);
  EXPECT_EQ(list_of(reader.read()), all);
}

TEST(ParallelLoop, UsesSeveralThreads) {
  World world{{.threads = 3}};
  world.spawn_many(3, Health{});
  Rendezvous rendezvous(3);
  world.query<Health>().par_each([&](Health&) { EXPECT_TRUE(rendezvous.meet()); }, {.grain = 1});
}

#ifdef __linux__
TEST(ParallelLoop, OneThreadStartsNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  World world;
  world.spawn_many(10'000, Health{});
  world.query<Health>().par_each([](Health&) {});
  EXPECT_LE(threads(), before);
  const World other{{.threads = 9}};
  EXPECT_GT(threads(), before);
}
#endif

TEST(ParallelLoop, AFloatSumIsTheSameOnAnyNumberOfThreads) {
  const auto sum_with = [](const WorldOptions& options) {
    World world{options};
    world.spawn_many(50'000, [](std::size_t row) {
      return std::tuple{Position{1.0F / static_cast<float>(row + 1), 0}};
    });
    return world.query<const Position>().par_reduce(0.0F, [](const Position& p) { return p.x; });
  };
  ShufflingExecutor executor;
  const float serial = sum_with({});
  EXPECT_NEAR(serial, 11.39700, 1e-3);
  EXPECT_EQ(sum_with({.threads = 2}), serial);
  EXPECT_EQ(sum_with({.threads = 16}), serial);
  EXPECT_EQ(sum_with({.executor = &executor}), serial);
}

TEST(ParallelLoop, AReductionCombinesInRowOrder) {
  World world{{.threads = 4}};
  world.spawn_many(9, [](std::size_t row) { return std::tuple{Health{static_cast<int>(row)}}; });
  const auto digit = [](const Health& health) { return std::to_string(health.points); };
  EXPECT_EQ(
      world.query<const Health>().par_reduce(std::string(">"), digit, std::plus<>(), {.grain = 2}),
      ">012345678");
}

TEST(ParallelLoop, TheFirstRowsExceptionReachesTheCallerAndTheWorldGoesOn) {
  ShufflingExecutor executor;
  World world{{.executor = &executor}};
  world.spawn_many(100, Health{});
  const auto fail_some = [&](Entity entity, Health&) {
    world.add<Frozen>(entity);
    if (entity.index() % 50 == 25) {
      throw static_cast<int>(entity.index());
    }
  };
  try {
    world.query<Health>().par_each(fail_some, {.grain = 10});
    ADD_FAILURE();
  } catch (const int index) {
    EXPECT_EQ(index, 25);
  }
  EXPECT_EQ(world.query<Frozen>().count(), 92U);
  EXPECT_TRUE(world.has<Health>(world.spawn(Health{})));
}

TEST(ParallelLoop, RefusesWhatWouldDependOnTheThreads) {
  for (const unsigned threads : {1U, 2U}) {
    World world{{.threads = threads}};
    world.spawn_many(4, Health{});
    const Reader<int> reader = world.reader<int>();
    const auto query = world.query<const Health>();
    query.par_each(
        [&](Entity entity, const Health&) {
          EXPECT_ERROR(during_iteration, world.spawn());
          EXPECT_ERROR(during_iteration, world.clone(entity));
          EXPECT_ERROR(during_iteration, world.query<Position>());
          EXPECT_ERROR(during_iteration, reader.read());
          EXPECT_EQ(query.par_reduce(0, [](const Health&) { return 1; }), 4);
        },
        {.grain = 1});
    EXPECT_ERROR(bad_argument, query.par_each([](const Health&) {}, {.grain = 0}));
  }
  EXPECT_ERROR(limit, World({.threads = 100'000}));
}

} // namespace
} // namespace test
