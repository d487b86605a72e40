#include "support.hpp"

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(RulesOn);

TYPED_TEST(RulesOn, AddingOneStateRemovesTheOthersInOneStep) {
  using Idle = Number<TypeParam::storage, 1>;
  using Busy = Number<TypeParam::storage, 2>;
  World world;
  world.exclusive<Idle, Busy, Frozen>();
  const Entities e = world.spawn_many(3, Idle{7});
  Log log;
  world.on_remove<Idle>([&](Entity, const Idle&) { log.emplace_back("-idle"); });
  world.on_add<Busy>([&](Entity entity, const Busy&) {
    log.emplace_back(world.has<Idle>(entity) ? "both" : "+busy");
  });
  world.query<AnyOf<Idle, Busy, Frozen>>().on_exit([&](Entity) { log.emplace_back("neither"); });
  world.set(e[0], Busy{1});
  in_loop(world, [&] { world.add<Busy>(e[1]); });
  world.query<>().add_all<Frozen>();
  EXPECT_EQ(log, (Log{"-idle", "+busy", "-idle", "+busy", "-idle"}));
  EXPECT_EQ((world.query<AnyOf<Idle, Busy>>().count()), 0U);
  EXPECT_ERROR(forbidden, world.spawn(Idle{}, Frozen{}));
  world.add<Health>(e[0]);
  EXPECT_ERROR(forbidden, world.exclusive<Health, Frozen>());
}

TYPED_TEST(RulesOn, AForbiddenCombinationIsRefusedByNameOnEveryRoute) {
  using Mesh = Number<TypeParam::storage>;
  World world;
  world.forbid<Mesh, Without<Position>>("a mesh needs a place");
  const Entity bare = world.spawn();
  const Entity whole = world.spawn(Mesh{}, Position{});
  EXPECT_MENTIONS(error_of([&] { world.add<Mesh>(bare); }), "\"a mesh needs a place\"");
  EXPECT_ERROR(forbidden, world.spawn(Mesh{}));
  EXPECT_ERROR(forbidden, world.spawn_many(2, Mesh{}));
  EXPECT_ERROR(forbidden, world.remove<Position>(whole));
  EXPECT_ERROR(forbidden, in_loop(world, [&] { world.set(bare, Mesh{}); }));
  EXPECT_ERROR(forbidden, world.query<>().set_all(Mesh{}));
  EXPECT_ERROR(forbidden, world.forbid<With<Position>>("too late"));
  EXPECT_EQ((world.query<Mesh, Position>().entities()), Entities{whole});
  EXPECT_EQ(world.query<Mesh>().count() + world.size(), 3U);
  world.destroy(whole);
}

} // namespace
} // namespace test
