#include "support.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace test {
namespace {

template <class T> Entities spawn_numbered(World& world, std::size_t count) {
  return world.spawn_many(count,
                          [](std::size_t row) { return std::tuple{T{static_cast<int>(row)}}; });
}

SUITE_FOR_EACH_STORAGE(Loops);

// Rows come and go in stretches of many lengths, to meet every way in which words are cut up.
TYPED_TEST(Loops, EveryKindVisitsTheSameRowsInTheSameOrder) {
  using T = Number<TypeParam::storage>;
  for (const std::size_t stretch : {1, 7, 63, 64, 65, 128, 200, 4096, 9000}) {
    World world;
    const Entities entities = spawn_numbered<T>(world, 9000);
    std::vector<int> expected;
    for (std::size_t row = 0; row < entities.size(); ++row) {
      if ((row / stretch) % 3 != 1) {
        expected.push_back(static_cast<int>(row));
      } else if (row % 2 == 0) {
        world.add<Frozen>(entities[row]);
      } else {
        world.destroy(entities[row]);
      }
    }
    const auto query = world.query<T, Without<Frozen>>();
    std::array<std::vector<int>, 4> seen;
    query.each([&](T& number) { seen[0].push_back(number.value); });
    query.each_flexible([&](T& number) { seen[1].push_back(number.value); });
    for (auto [entity, number] : query) {
      ASSERT_EQ(entity, entities[number.value]);
      seen[2].push_back(number.value);
    }
    query.each_chunk([&](auto chunk) {
      for (std::size_t row = 0; row < chunk.size(); ++row) {
        seen[3].push_back(chunk.template column<const T>()[row].value);
        ASSERT_EQ(chunk.entities()[row], entities[seen[3].back()]);
      }
    });
    for (const std::vector<int>& values : seen) {
      ASSERT_EQ(values, expected) << "stretch " << stretch;
    }
    EXPECT_EQ(query.count(), expected.size());
  }
}

TYPED_TEST(Loops, ACallbackSeesWhatEarlierRowsWrote) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities entities = spawn_numbered<T>(world, 1000);
  const T* watched = &world.get<T>(entities[10]);
  world.query<T>().each([watched](T& number) { number.value += watched->value; });
  for (int row = 0; row < 1000; ++row) {
    ASSERT_EQ(world.get<T>(entities[row]).value, row + (row <= 10 ? 10 : 20));
  }
}

TEST(Loops, FloatResultsAreThoseOfAScalarLoopWithoutFma) {
  World world;
  const Entities entities = world.spawn_many(1003, [](std::size_t row) {
    return std::tuple{Position{static_cast<float>(row) / 7, static_cast<float>(row) / 3}};
  });
  float sum = 0;
  world.query<Position>().each([](Position& position) { position.x += position.y * 0.3F; });
  world.query<const Position>().each([&](const Position& position) { sum += position.x; });
  volatile float expected_sum = 0;
  for (std::size_t row = 0; row < entities.size(); ++row) {
    const volatile float product = static_cast<float>(row) / 3 * 0.3F;
    const float expected = (static_cast<float>(row) / 7) + product;
    ASSERT_EQ(world.get<Position>(entities[row]).x, expected);
    expected_sum = expected_sum + expected;
  }
  EXPECT_EQ(sum, expected_sum);
}

void heal(Health& health) { ++health.points; }

TEST(Loops, ACallbackMayBeAFunctionOrKeepState) {
  struct Counter {
    void operator()(Health& health) { health.points += ++calls; }
    int calls = 0;
  };
  World world;
  const Entities entities = world.spawn_many(5000, Health{});
  const auto query = world.query<Health>();
  Counter counter;
  query.each(counter);
  query.each(Counter{});
  query.each(heal);
  query.each(&heal);
  query.each([owned = std::make_unique<int>(1)](auto& health) { health.points += *owned; });
  EXPECT_EQ(counter.calls, 5000);
  EXPECT_EQ(world.get<Health>(entities.back()).points, 5000 + 5000 + 3);
}

TYPED_TEST(Loops, EditsInNestedLoopsWaitForTheOutermost) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities entities = spawn_numbered<T>(world, 100);
  const auto query = world.query<T>();
  int inner_visits = 0;
  query.each([&](Entity outer, T& number) {
    number.value += 1000;
    world.add<Position>(outer);
    world.spawn(T{-1});
    for (auto [inner, other] : query) {
      ++inner_visits;
      if (other.value % 2 == 1) {
        world.destroy(inner);
      }
    }
    EXPECT_FALSE(world.has<Position>(outer));
  });
  EXPECT_EQ(inner_visits, 100 * 100);
  EXPECT_EQ(query.count(), 150U);
  for (int row = 0; row < 100; row += 2) {
    EXPECT_EQ(world.get<T>(entities[row]).value, row + 1000);
    EXPECT_TRUE(world.has<Position>(entities[row]));
  }
}

TYPED_TEST(Loops, ARunEndsWhereAnOptionalComesOrGoes) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities entities = world.spawn_many(200, Health{}, T{1});
  for (std::size_t row = 60; row < 130; ++row) {
    world.enable<T>(entities[row], false);
  }
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  world.query<Health, Optional<T>>().each_chunk([&](Query<Health, Optional<T>>::Chunk chunk) {
    runs.emplace_back(chunk.template column<Health>().size(), chunk.template column<T>().size());
    EXPECT_EQ(chunk.template has<T>(), runs.back().second != 0);
  });
  if (TypeParam::storage == Storage::sparse) {
    EXPECT_EQ(runs.size(), 200U);
  } else {
    EXPECT_EQ(runs, (decltype(runs){{60, 60}, {70, 0}, {70, 70}}));
  }
}

TEST(Loops, ATagCanBeADataTerm) {
  World world;
  world.spawn_many(3, Health{}, Frozen{});
  world.spawn(Health{});
  int tagged = 0;
  world.query<Optional<const Frozen>>().each([&](const Frozen* tag) { tagged += tag != nullptr; });
  world.query<Frozen>().each([&](Frozen&) { ++tagged; });
  EXPECT_EQ(tagged, 6);
}

TEST(Loops, SortedOrderIsAscendingAndStable) {
  World world;
  const Entities entities = spawn_numbered<Health>(world, 1000);
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [](int value) { return std::to_string(value * 7 % 31); });
  std::vector<int> seen;
  world.query<Health>().each_sorted(
      [](const Health& health) { return std::to_string(health.points * 7 % 31); },
      [&](Entity entity, Health& health) {
        EXPECT_EQ(entity, entities[health.points]);
        seen.push_back(health.points);
        world.destroy(entity);
      });
  EXPECT_EQ(seen, expected);
  EXPECT_EQ(world.size(), 0U);
}

TEST(Loops, NanKeysStillVisitEveryRowOnce) {
  World world;
  spawn_numbered<Health>(world, 300);
  std::set<int> seen;
  world.query<const Health>().each_sorted(
      [](const Health& health) { return health.points % 3 == 0 ? NAN : -1.0F * health.points; },
      [&](const Health& health) { EXPECT_TRUE(seen.insert(health.points).second); });
  EXPECT_EQ(seen.size(), 300U);
}

TYPED_TEST(Loops, AFlexibleLoopSkipsWhatWasDestroyedOrDisabledInIt) {
  using T = Number<TypeParam::storage>;
  World world;
  const Entities e = spawn_numbered<T>(world, 9);
  world.query<T>().template add_all<Frozen>();
  const Entity stale = e[8];
  world.destroy(stale);
  world.spawn(T{8});
  world.add<Number<Storage::bitmap, 9>>(e[7]);
  std::vector<int> seen;
  world.query<T>().each_flexible([&](Entity entity, T& number) {
    seen.push_back(number.value);
    if (entity == e[0]) {
      world.destroy(e[1]);
      world.enable(e[2], false);
      world.enable<T>(e[3], false);
      world.enable<Frozen>(e[4], false); // The query does not need it.
      world.enable(e[5], false);
      world.enable(e[5], true);
      world.destroy_later(e[6]);
      world.query<Number<Storage::bitmap, 9>>().destroy_all();
      world.destroy(stale);
    }
  });
  EXPECT_EQ(seen, (std::vector{0, 4, 5, 6, 8}));
}

TEST(Loops, AFlexibleLoopSeesASystemsCommands) {
  World world;
  const Entities entities = spawn_numbered<Health>(world, 4);
  std::vector<int> seen;
  Pipeline pipeline{world};
  pipeline.add("prune", [&](Query<const Health> query, Commands commands) {
    query.each_flexible([&](const Health& health) {
      seen.push_back(health.points);
      commands.destroy(entities[health.points + 1]);
    });
  });
  pipeline.run(0);
  EXPECT_EQ(seen, (std::vector{0, 2}));
}

TEST(Loops, ARangeLoopEndsAtItsLastRowOrWhenLeft) {
  static_assert(std::ranges::input_range<Query<Health>>);
  World world;
  const Entities entities = spawn_numbered<Health>(world, 3);
  const auto query = world.query<Health>();
  for (auto [entity, health] : query) {
    world.destroy(entity);
    break;
  }
  EXPECT_FALSE(world.alive(entities[0]));

  auto row = query.begin();
  world.destroy(entities[1]);
  ++row;
  EXPECT_TRUE(world.alive(entities[1]));
  ++row;
  EXPECT_TRUE(row == query.end());
  EXPECT_FALSE(world.alive(entities[1]));
}

} // namespace
} // namespace test
