#include "support.hpp"

#include <muster/index.hpp>
#include <muster/joins.hpp>
#include <muster/random.hpp>

namespace test::finding {

struct Trail {
  std::uint64_t hash = 0; ///< Of all that the entity has found, in order.
};
struct Tally {
  std::uint64_t sum = 0;
};

std::uint64_t play(unsigned threads) {
  World world({.threads = threads});
  configure_space<Position>(world, {.cell = 2, .wrap = 150});
  const Entities all = world.spawn_many(17'000, [](std::size_t at) {
    Random random(1, at);
    return std::tuple{Position{random.between(0.0F, 150.0F), random.between(0.0F, 150.0F)},
                      Health{static_cast<int>(at / 2)}, Trail{}, Tally{}};
  });
  for (std::size_t at = 100; at < all.size(); ++at) {
    world.link<ChildOf>(all[at], all[at % 100]);
  }
  using Parents = Via<ChildOf, const Health>;
  Pipeline pipeline{world};
  pipeline.add("wound", [](Query<Health> units, Time time) {
    units.par_each([&](Entity entity, Health& health) {
      health.points += Random(2, entity, time.tick).chance(0.1) ? 1 : 0;
    });
  });
  pipeline.add("move", [](Query<Position, Trail> units, Spatial<Position> space,
                          Index<&Health::points> by_points, Query<Parents> children, Time time) {
    units.par_each([&](Entity entity, Position& place, Trail& trail) {
      const auto note = [&](Entity found) {
        trail.hash = detail::mix_hash(trail.hash, found.bits());
      };
      space.within(place, 1.5, note);
      note(by_points.find(static_cast<int>(entity.index())));
      note(entity.index() % 16 == 0 && children.contains(entity) ? space.nearest({place.y, place.x})
                                                                 : entity);
      place.x += Random(3, entity, time.tick).uniform();
    });
  });
  pipeline.add("count", [](Query<Tally, Parents> children, Query<Parents> same,
                           Index<&Health::points> by_points) {
    children.par_each([&](Tally& tally, const Health& parent) {
      tally.sum += by_points.find(parent.points).bits();
    });
    EXPECT_EQ(same.count(), 16'900U);
  });
  pipeline.run(1);
  pipeline.run(1);
  return world.query<const Trail, const Tally>().par_reduce(
      std::uint64_t{0},
      [](const Trail& trail, const Tally& tally) { return trail.hash + tally.sum; });
}

TEST(FindingThreads, AJoinThatGivesWhatTheLoopWritesKeepsTheOrderOfEach) {
  World world({.threads = 4});
  const Entities chain = world.spawn_many(20'000, Health{1});
  for (std::size_t at = chain.size() - 1; at > 0; --at) {
    world.link<ChildOf>(chain[at], chain[at - 1]);
  }
  world.query<Health, Via<ChildOf, const Health>>().par_each(
      [](Health& own, const Health& parent) { own.points = parent.points + 1; }, {.grain = 64});
  EXPECT_EQ(world.get<Health>(chain.back()).points, 20'000);
}

TEST(FindingThreads, IndexesNeighboursAndJoinsGiveTheSameOnAnyNumber) {
  const std::uint64_t serial = play(1);
  EXPECT_EQ(play(2), serial);
  EXPECT_EQ(play(5), serial);
}

} // namespace test::finding
