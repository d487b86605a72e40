// What a Domain does with entities, and what it refuses.

#include "shard/thread_ranks.hpp"
#include "support.hpp"

#include <muster/kernels.hpp>

namespace row {

using namespace muster;

struct Target {
  Entity entity;
};
struct Body {
  static constexpr Traits traits{.transient = true};
  int number = 0;
};
struct Likes {
  static constexpr LinkTraits link{};
};
struct Clings {
  static constexpr Traits traits{.transient = true};
  static constexpr LinkTraits link{.on_target_destroyed = OnDestroy::destroy};
};
struct Stray {
  int number = 0;
};
struct Fragile {
  int number = 0;
};

MUSTER_KERNEL(CountNear,
              (const test::Position& place, test::Health& health,
               const Spatial<test::Position>& space),
              {
                health.points = 0;
                space.within(place, 2.0F, [&](Entity other) { health.points += other ? 1 : 0; });
              });
MUSTER_KERNEL(CountAll, (test::Health & health, gpu::Others<const test::Position> all),
              { health.points = (int)all.size(); });

} // namespace row

template <> struct muster::Saving<row::Fragile> {
  static int write(row::Fragile fragile) { return fragile.number; }
  static row::Fragile read(int /*number*/) { throw std::runtime_error("it broke on the way"); }
};

namespace test {
namespace {

using shard::Id;

/// One rank's part of a row of entities. Rank 0 spawns entity `n` at x = n.
struct Line {
  explicit Line(Rank& self, shard::DomainOptions options = {}, std::size_t count = 40)
      : rank(self), domain(self.split(world, complete(std::move(options)))) {
    world.declare<Health, Frozen, row::Target, row::Likes>();
    world.spawn_many(rank.number == 0 ? count : 0, [](std::size_t number) {
      return std::tuple{Id{number}, Position{static_cast<float>(number), 0}, Health{}};
    });
    domain.exchange();
  }
  static shard::DomainOptions complete(shard::DomainOptions options) {
    options.position = RuntimeType::of<Position>();
    options.reach = options.block == 0 ? 2 : 0;
    return options;
  }

  [[nodiscard]] Entity any_own() { return world.query<With<Id>>().entities().front(); }
  [[nodiscard]] Entity any_copy() {
    const Spatial<Position> space{world};
    space.update();
    Entity found;
    space.each([&](const Position& place) {
      space.within(place, 2, [&](Entity one) {
        found = world.query<With<Id>>().contains(one) ? found : one;
      });
    });
    return found;
  }

  Rank& rank;
  World world;
  shard::Domain domain;
};

/// Rank 1 of 3 does something wrong, and all then exchange. Each must get the same error.
std::optional<Error> error_after(const std::function<void(Line&)>& mistake,
                                 void (*call)(shard::Domain&) = nullptr) {
  const auto errors = on_ranks(3, [&](Rank& rank) {
    Line line(rank);
    rank.number == 1 ? mistake(line) : void();
    return error_of([&] { call != nullptr ? call(line.domain) : line.domain.exchange(); });
  });
  const auto text = [&](std::size_t rank) {
    return std::string(errors[rank] ? errors[rank]->what() : "");
  };
  EXPECT_EQ(text(0), text(1));
  EXPECT_EQ(text(2), text(1));
  return errors[1].value_or(Error(Errc::io, "there was no error"));
}

TEST(Domain, EachRankGetsAShareAndOnlyASpatialSeesCopies) {
  const auto counts = on_ranks(4, [](Rank& rank) {
    Line line(rank);
    const std::size_t copies = rank.number % 3 == 0 ? 2 : 4;
    EXPECT_EQ(line.domain.usage().copies, copies);
    const Entity copy = line.any_copy();
    EXPECT_FALSE(line.world.has<Health>(copy));
    EXPECT_FALSE(Index<&Id::low>(line.world).find(line.world.get<Id>(copy).low));
    line.world.query<Position>().each_of(Entities{copy},
                                         [](Position& /*place*/) { ADD_FAILURE(); });
    line.domain.exchange();
    const Spatial<Position> space{line.world};
    space.update();
    shard::Total pairs;
    space.each_pair(2, [&](Entity /*one*/, Entity /*other*/) { pairs.add(1); });
    EXPECT_EQ(line.domain.reduce(pairs).count(), 39U + 38U);
    return line.world.query<Position>().count();
  });
  EXPECT_EQ(counts, std::vector<std::size_t>(4, 10));
}

TEST(Domain, ANewRuleDoesNotJudgeCopies) {
  on_ranks(2, [](Rank& rank) {
    Line line(rank);
    line.world.forbid<With<Position>, Without<Health>>("all have health");
    line.domain.exchange();
    EXPECT_EQ(line.domain.usage().copies, 2U);
    EXPECT_ERROR(forbidden, line.world.remove<Health>(line.any_own()));
    return 0;
  });
}

TEST(Domain, BordersLieBetweenBlocks) {
  const auto counts = on_ranks(3, [](Rank& rank) { return Line(rank, {.block = 8}).world.size(); });
  EXPECT_EQ(counts, (std::vector<std::size_t>{16, 8, 16}));
}

TEST(Domain, ASlowRankGetsFewerEntities) {
  const auto counts = on_ranks(2, [](Rank& rank) {
    Line line(rank, {.rebalance_every = 2}, 400);
    for (int step = 0; step < 20; ++step) {
      rank.clock += std::chrono::microseconds(line.world.query<Health>().count() *
                                              (rank.number == 0 ? 3 : 1));
      line.domain.exchange();
    }
    EXPECT_LT(line.domain.usage().rebalances, 9U);
    return static_cast<double>(line.world.query<Health>().count());
  });
  EXPECT_NEAR(counts[0], 100, 10);
}

TEST(Domain, AMoveIsNoBirthOrDeathButEndsWhatIsTransient) {
  const auto logs = on_ranks(2, [](Rank& rank) {
    Line line(rank);
    Log log;
    World& world = line.world;
    world.on_add<Position>([&](Entity, const Position&) { log.emplace_back("added"); });
    world.on_remove<Position>([&](Entity, const Position&) { log.emplace_back("removed"); });
    world.on_remove<row::Body>([&](Entity, const row::Body&) { log.emplace_back("body"); });
    world.require<Health, Frozen>();
    const Removed<Position> removed = world.removed<Position>();
    world.set(line.any_own(), row::Body{});
    world.get_mut<Position>(line.any_own()).x = rank.number == 0 ? 1e9F : -1e9F;
    line.domain.exchange();
    EXPECT_TRUE(removed.read().empty());
    EXPECT_EQ(world.query<With<Frozen>>().count(), 0U);
    EXPECT_EQ(world.query<Health>().count(), 20U);
    return log;
  });
  EXPECT_EQ(logs, std::vector<Log>(2, {"body"}));
}

TEST(Domain, ATransientLinkEndsWithTheMoveOfItsTargetAndTakesNobodyAlong) {
  const auto counts = on_ranks(2, [](Rank& rank) {
    Line line(rank);
    World& world = line.world;
    const Entities own = world.query<With<Id>>().entities();
    int unlinked = 0;
    world.on_unlink<row::Clings>([&](Entity /*from*/, Entity /*to*/) { ++unlinked; });
    world.link<row::Clings>(own[5], own[6]);
    world.link<row::Clings>(own[7], line.any_copy());
    world.get_mut<Position>(own[6]).x = rank.number == 0 ? 100.0F : -100.0F;
    line.domain.exchange();
    EXPECT_EQ(unlinked, 2);
    return world.query<Health>().count();
  });
  EXPECT_EQ(counts, std::vector<std::size_t>(2, 20));
}

TEST(Domain, ARollbackTakesBackTheLettersThatWait) {
  on_ranks(2, [](Rank& rank) {
    Line line(rank);
    line.domain.deliver<Health>();
    Checkpoint point;
    checkpoint(line.world, point);
    const auto received = [&] {
      line.domain.exchange();
      return line.domain
          .reduce(line.world.query<With<shard::Inbox<Health>>>(), [](Entity) { return 1; })
          .count();
    };
    line.world.send(shard::Letter<Health>{Id{3}, {}, {}});
    line.domain.rebalance();
    EXPECT_MENTIONS(error_of([&] { *line.domain.save_file("unused"); }), "yet to be delivered");
    EXPECT_EQ(received(), 1U);

    line.world.send(shard::Letter<Health>{Id{3}, {}, {}});
    line.domain.rebalance();
    rollback(line.world, point);
    line.domain.rebalance();
    EXPECT_EQ(received(), 0U);
    return 0;
  });
}

TEST(Domain, ALetterFindsItsEntityPastTheCopiesOfAnotherRun) {
  const auto saves = on_ranks(3, [](Rank& rank) { return save(Line(rank).world); });
  on_ranks(2, [&](Rank& rank) {
    Line line(rank);
    line.domain.deliver<Health>();
    *load(line.world, saves[rank.number + 1]);
    for (std::uint64_t number = 0; number < 40; ++number) {
      line.world.send(shard::Letter<Health>{Id{number}, {}, {}});
    }
    line.domain.exchange();
    line.world.query<const shard::Inbox<Health>>().each(
        [](const shard::Inbox<Health>& inbox) { EXPECT_EQ(inbox.letters.size(), 2U); });
    return 0;
  });
}

TEST(Domain, AnyExceptionOfTheUsersCodeReachesAllRanks) {
  on_ranks(3, [](Rank& rank) {
    Line line(rank);
    const auto fails_on_one = [&](const Health& /*health*/) {
      return rank.number == 1 ? throw std::runtime_error("no pulse") : 1;
    };
    EXPECT_MENTIONS(error_of([&] {
                      static_cast<void>(
                          line.domain.reduce(line.world.query<const Health>(), fails_on_one));
                    }),
                    "rank 1: reduce(): no pulse");
    line.world.on_remove<row::Body>([](Entity, const row::Body&) { throw 7; });
    if (rank.number == 1) {
      line.world.set(line.any_own(), row::Body{});
      line.world.get_mut<Position>(line.any_own()).x = 100;
    }
    EXPECT_MENTIONS(error_of([&] { line.domain.exchange(); }), "rank 1: exchange(): an exception");
    line.domain.exchange(); // The hook's error came after the work was done.
    return 0;
  });
}

TEST(Domain, OneThatHasLostEntitiesGoesOnOnlyAfterARollback) {
  on_ranks(2, [](Rank& rank) {
    Line line(rank);
    line.world.declare<row::Fragile>();
    Checkpoint before;
    checkpoint(line.world, before);
    const std::uint64_t whole = line.domain.checksum();
    rank.number == 0 ? line.world.set(line.any_own(), row::Fragile{}, Position{100, 0}) : void();
    EXPECT_MENTIONS(error_of([&] { line.domain.exchange(); }), "it broke on the way");
    EXPECT_MENTIONS(error_of([&] { line.domain.exchange(); }), "an earlier call failed half-way");
    EXPECT_MENTIONS(error_of([&] { *line.domain.save_file("torn"); }), "failed half-way");
    rollback(line.world, before);
    line.domain.rebalance();
    EXPECT_EQ(line.domain.checksum(), whole);
    return 0;
  });
}

TEST(Domain, ASpatialMustBeUpdatedAfterAnExchange) {
  for (const std::size_t ranks : {1U, 2U}) {
    on_ranks(ranks, [](Rank& rank) {
      Line line(rank);
      const Spatial<Position> space{line.world};
      const Position here = line.world.get<Position>(line.any_own());
      const auto count = [&] {
        shard::Total points;
        space.each([&](Entity /*one*/) { points.add(1); });
        return line.domain.reduce(points).count();
      };
      Checkpoint point;
      checkpoint(line.world, point);
      line.domain.exchange();
      EXPECT_MENTIONS(error_of([&] { EXPECT_EQ(count(), 40U); }), "call update");
      EXPECT_ERROR(forbidden, space.within(here, 1, [](Entity /*one*/) {}));
      EXPECT_ERROR(forbidden, space.nearest(here, 1));
      space.update();
      EXPECT_EQ(count(), 40U);
      rollback(line.world, point);
      EXPECT_ERROR(forbidden, count());
      return 0;
    });
  }
}

TEST(Domain, AWriteToACopyIsRefused) {
  EXPECT_MENTIONS(error_after([](Line& line) {
                    const Entity copy = line.any_copy();
                    line.world.set(copy, Position(line.world.get<Position>(copy)));
                  }),
                  "test::Position was changed on the copy");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.destroy_later(line.any_copy()); }),
                  "was destroyed");
  EXPECT_MENTIONS(
      error_after([](Line& line) { line.world.get_mut<Position>(line.any_copy()).y = 1; }),
      "rank 1: exchange(): test::Position was changed on the copy");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.add<Frozen>(line.any_copy()); }),
                  "test::Frozen was changed");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.set(line.any_copy(), Health{}); }),
                  "test::Health was changed");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.destroy(line.any_copy()); }),
                  "was destroyed");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.enable(line.any_copy(), false); }),
                  "or disabled");
}

TEST(Domain, WhatAMoveWouldBreakIsRefused) {
  const auto other = [](Line& line) { return line.world.query<With<Id>>().entities().back(); };
  EXPECT_MENTIONS(
      error_after([&](Line& line) { line.world.set(line.any_own(), row::Target{other(line)}); }),
      "leads out of its own tree by its row::Target");
  EXPECT_MENTIONS(
      error_after([&](Line& line) { line.world.link<row::Likes>(line.any_own(), other(line)); }),
      "row::Likes");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.spawn(Position{}); }),
                  "has test::Position, and so needs a shard::Id");
  EXPECT_MENTIONS(
      error_after([](Line& line) { line.world.link<ChildOf>(line.any_own(), line.world.spawn()); }),
      "whose root has no shard::Id");
  EXPECT_EQ(
      error_after([](Line& line) { line.world.add<row::Stray>(line.any_own()); }).value().code(),
      Errc::undeclared);
}

TEST(Domain, RanksThatDifferAreRefused) {
  const auto checksum = [](shard::Domain& domain) { static_cast<void>(domain.checksum()); };
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.declare<row::Stray>(); }),
                  "rank 1: exchange(): the type row::Stray is not the same as on rank 0");
  EXPECT_MENTIONS(
      error_after([](Line& line) { configure_space<Position>(line.world, {.wrap = 50}); }),
      "configure_space");
  EXPECT_MENTIONS(error_after([](Line& line) { line.domain.deliver<Health>(); }),
                  "Inbox<test::Health>");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.set_resource(Health{}); }, checksum),
                  "the resource test::Health");
  EXPECT_MENTIONS(error_after([](Line& line) { line.world.spawn(Id{39}); }, checksum),
                  "two entities have the Id{39}");
  const auto errors = on_ranks(2, [](Rank& rank) {
    World world;
    world.declare(
        RuntimeType::define({.name = "Fuel"}, {{rank.number == 0 ? "litres" : "gallons", 0.0F}}));
    return error_of([&] { static_cast<void>(rank.split(world, Line::complete({}))); });
  });
  EXPECT_MENTIONS(errors[0], "the type Fuel is not the same");
}

TEST(Domain, NoRankWaitsForOneThatDoesSomethingElse) {
  const auto errors = on_ranks(3, [](Rank& rank) {
    Line line(rank);
    EXPECT_MENTIONS(
        error_of([&] { rank.number == 2 ? line.domain.rebalance() : line.domain.exchange(); }),
        "rank 0 called exchange while rank 2 called rebalance");
    line.domain.exchange();
    return rank.number == 1 ? std::nullopt : error_of([&] { line.domain.exchange(); });
  });
  EXPECT_MENTIONS(errors[2], "rank 1 has ended its Domain");
}

TEST(Domain, ASearchThatOtherRanksCouldChangeIsRefused) {
  on_ranks(2, [](Rank& rank) {
    Line line(rank, {.copied = {RuntimeType::of<Frozen>()}});
    World& world = line.world;
    const Spatial<Position> space{world};
    const Spatial<Position, Without<Frozen>> thawed{world};
    const Position here = world.get<Position>(line.any_own());
    const auto ignore = [](Entity /*one*/) {};
    EXPECT_MENTIONS(error_of([&] { space.within(here, 2.5, ignore); }),
                    "goes 2.5 from its centre, but the Domain's reach is 2");
    EXPECT_ERROR(forbidden, space.nearest(here));
    EXPECT_ERROR(forbidden, space.in_box(here, {here.x + 5, 0}, ignore));
    EXPECT_MENTIONS(error_of([&] { space.within({39 - here.x, 1}, 2, ignore); }),
                    "leaves the part");
    EXPECT_MENTIONS(error_of([&] { Spatial<Position, const Health>{world}; }),
                    "test::Health, which the Domain does not copy");

    world.add<Frozen>(line.any_own());
    world.get_mut<Health>(line.any_own()).points = 1;
    world.flush();
    space.update();
    EXPECT_MENTIONS(error_of([&] { thawed.update(); }),
                    "test::Frozen has changed since the last exchange");
    world.query<Position>().each([](Position& place) { place.y += 1; });
    EXPECT_MENTIONS(error_of([&] { space.update(); }), "test::Position has changed");
    line.domain.exchange();
    thawed.update();
    const Position grave = world.get<Position>(line.any_own());
    space.update();
    world.destroy(line.any_own());
    EXPECT_MENTIONS(error_of([&] { static_cast<void>(space.nearest(grave, 1)); }),
                    "was destroyed since the update");
    EXPECT_MENTIONS(error_of([&] { space.update(); }), "has come, gone");
    return 0;
  });
}

TEST(Domain, AKernelSearchesAcrossBorders) {
  on_ranks(2, [](Rank& rank) {
    Line line(rank);
    Pipeline pipeline{line.world};
    pipeline.add("near", gpu::Kernel<row::CountNear>(gpu::Device::none()));
    pipeline.run(1);
    EXPECT_EQ(
        line.domain
            .reduce(line.world.query<Health>(), [](Entity, Health& one) { return one.points; })
            .sum(),
        (40 * 5) - 6);
    pipeline.add("all", gpu::Kernel<row::CountAll>(gpu::Device::none()));
    EXPECT_MENTIONS(error_of([&] { pipeline.run(1); }), "only this rank's entities");
    return 0;
  });
}

TEST(Domain, ItEndsBeforeOrAfterItsWorld) {
  on_ranks(2, [](Rank& rank) {
    Line line(rank);
    EXPECT_ERROR(bad_argument, shard::Domain(line.world, MPI_COMM_NULL, Line::complete({})));
    EXPECT_ERROR(bad_argument, line.domain.deliver<row::Target>());
    World moved = std::move(line.world);
    line.domain.exchange();
    static_cast<void>(shard::Domain(std::move(line.domain)));
    EXPECT_ERROR(disposed, line.domain.rank());
    EXPECT_EQ(moved.size(), 20U);
    EXPECT_TRUE(Spatial<Position>(moved).nearest({}));
    EXPECT_ERROR(bad_argument, shard::Domain(moved, MPI_COMM_NULL, {}));
    EXPECT_ERROR(bad_argument, shard::Domain(moved, MPI_COMM_WORLD, Line::complete({})));
    shard::Domain alone(moved, MPI_COMM_NULL, Line::complete({}));
    moved.dispose();
    EXPECT_ERROR(disposed, alone.exchange());
    return 0;
  });
}

double sum_of(std::initializer_list<double> values) {
  shard::Total total;
  std::ranges::for_each(values, [&](double value) { total.add(value); });
  return total.sum();
}

TEST(Total, IsTheTrueSumRoundedOnce) {
  constexpr double largest = std::numeric_limits<double>::max();
  constexpr double least = std::numeric_limits<double>::denorm_min();
  EXPECT_EQ(sum_of({}), 0);
  EXPECT_EQ(sum_of({1e300, 1, -1e300}), 1);
  EXPECT_EQ(sum_of({largest, largest, least, -largest, -largest}), least);
  EXPECT_EQ(sum_of({-0x1p53, -1}), -0x1p53);
  EXPECT_EQ(sum_of({-0x1p53, -1, -least}), -0x1p53 - 2);
  EXPECT_EQ(sum_of({largest, largest}), INFINITY);
  EXPECT_EQ(sum_of({1, -INFINITY}), -INFINITY);
  EXPECT_TRUE(std::isnan(sum_of({INFINITY, -INFINITY})) && std::isnan(sum_of({1, NAN})));
  Random random(1, 1);
  for (int turn = 0; turn < 2000; ++turn) {
    const int scale = static_cast<int>(random.below(2100)) - 1100;
    const double one = std::ldexp(random.between(-1.0, 1.0), scale);
    const double other =
        std::ldexp(random.between(-1.0, 1.0), scale - static_cast<int>(random.below(70)));
    ASSERT_EQ(sum_of({one, other}), one + other);
  }
}

TEST(Total, IsTheSameHoweverItIsSplit) {
  const auto totals_on = [](std::size_t ranks) {
    return on_ranks(ranks, [](Rank& rank) {
      shard::Total own;
      for (std::size_t number = rank.number; number < 1000; number += rank.count) {
        own.add(std::ldexp(Random(1, number).between(-1.0, 1.0), static_cast<int>(number % 90)));
      }
      const shard::Total all = Line(rank).domain.reduce(own);
      return std::tuple(all.sum(), all.least(), all.greatest(), all.count());
    })[0];
  };
  EXPECT_EQ(totals_on(3), totals_on(1));
  EXPECT_LT(std::get<1>(totals_on(3)), -1e20);
}

} // namespace
} // namespace test
