#include "snapshot/saves.hpp"

#include <muster/json.hpp>

namespace test {
namespace routes {
namespace {

template <Storage Where> struct Cargo {
  static constexpr Traits traits{.name = "Cargo", .storage = Where};
  int weight = 0;
  Ref owner{};
};
template <Storage Where> struct Selection {
  static constexpr Traits traits{.name = "Selection", .storage = Where, .transient = true};
  Ref unit{};
  std::vector<Ref> group{};
};
struct Trades {
  static constexpr Traits traits{.name = "Trades"};
  static constexpr LinkTraits link{.many = true};
  int price = 0;
  Ref broker{};
};
struct Watches {
  static constexpr Traits traits{.name = "Watches", .transient = true};
  static constexpr LinkTraits link{.many = true, .on_target_destroyed = OnDestroy::destroy};
  int keenness = 0;
  Ref through{};
};
struct Touches {
  static constexpr Traits traits{.name = "Touches", .transient = true};
  static constexpr LinkTraits link{.symmetric = true};
};
struct Treasury {
  static constexpr Traits traits{.name = "Treasury"};
  int coins = 0;
  Ref keeper{};
};

enum class Way : std::uint8_t { binary, json, rollback };

/// A state of a world, and one of the ways back to it.
class Moment {
public:
  Moment(World& world, Way way) : world_(world), way_(way) {
    if (way == Way::binary) {
      bytes_ = save(world);
    } else if (way == Way::json) {
      json_ = save_json(world);
    } else {
      checkpoint(world, point_);
    }
  }

  void restore() {
    if (way_ == Way::binary) {
      ASSERT_OK(load(world_, bytes_));
    } else if (way_ == Way::json) {
      ASSERT_OK(load_json(world_, json_));
    } else {
      rollback(world_, point_);
    }
  }

private:
  World& world_;
  Way way_;
  Bytes bytes_;
  std::string json_;
  Checkpoint point_;
};

SUITE_FOR_EACH_STORAGE(HooksInALoad);

TYPED_TEST(HooksInALoad, OfTheOldWorldLeaveNoTrace) {
  using T = Cargo<TypeParam::storage>;
  using Call = std::function<void(World&, Entity)>;
  const std::map<std::string, Call> calls{
      {"spawn", [](World& world, Entity /*other*/) { world.spawn(T{9}); }},
      {"clone", [](World& world, Entity other) { world.clone(other); }},
      {"destroy", [](World& world, Entity other) { world.destroy(other); }},
      {"destroy_later", [](World& world, Entity other) { world.destroy_later(other); }},
      {"destroy_all", [](World& world, Entity /*other*/) { world.query<T>().destroy_all(); }},
      {"set", [](World& world, Entity other) { world.set(other, T{9}); }},
      {"remove", [](World& world, Entity other) { world.remove<T>(other); }},
      {"enable", [](World& world, Entity other) { world.enable(other, false); }},
      {"link", [](World& world, Entity other) { world.link<Trades>(other, other); }},
      {"unlink", [](World& world, Entity other) { world.remove<Trades>(other); }},
      {"get_mut", [](World& world, Entity other) { ++world.get_mut<T>(other).weight; }},
      {"loop",
       [](World& world, Entity /*other*/) { world.query<T>().each([](T& one) { ++one.weight; }); }},
      {"link value",
       [](World& world, Entity other) {
         ++world.get_mut<Trades>(other, world.target<Trades>(other)).price;
       }},
      {"resource", [](World& world, Entity /*other*/) { ++world.resource<Treasury>().coins; }},
      {"new resource", [](World& world, Entity /*other*/) { world.set_resource(Treasury{}, "b"); }},
      {"emit", [](World& world, Entity /*other*/) { world.emit(Health{}); }}};
  for (const auto& named : calls) {
    for (const Way way : {Way::binary, Way::json}) {
      SCOPED_TRACE(named.first);
      World world;
      world.declare<T, Trades, Treasury>();
      world.set_resource(Treasury{});
      const Reader<Health> events = world.reader<Health>();
      const Entities e = world.spawn_many(3, T{1});
      world.link<Trades>(e[0], e[1]);
      const std::uint64_t saved = checksum(world);
      Moment moment(world, way);
      world.destroy(e[2]);
      int runs = 0;
      const auto hook = [&] {
        ++runs;
        named.second(world, e[0]);
      };
      std::array hooks{world.on_remove<T>([&](Entity /*entity*/, const T& /*value*/) { hook(); }),
                       world.on_unlink<Trades>([&](Entity /*from*/, Entity /*to*/) { hook(); }),
                       world.query<With<T>>().on_exit([&](Entity /*entity*/) { hook(); })};
      moment.restore();
      std::ranges::for_each(hooks, &Subscription::cancel);
      EXPECT_EQ(runs, 5);
      EXPECT_EQ(checksum(world), saved);
      EXPECT_TRUE(events.read().empty());
      world.flush();
      EXPECT_EQ(sorted_matches(world.query<T>()), e);
    }
  }
}

TYPED_TEST(HooksInALoad, OfARuntimeTypeLeaveNoTrace) {
  const RuntimeType type =
      RuntimeType::define({.name = "Ore", .storage = TypeParam::storage}, {{"weight", 1}});
  World world;
  world.declare(type);
  const Entities e = world.spawn_many(2);
  world.add(e[0], type);
  const std::uint64_t saved = checksum(world);
  Moment moment(world, Way::binary);
  world.on_remove(type, [&](Entity entity, ValueView /*value*/) {
    ++world.get_mut(entity, type.field<int>("weight"));
    world.add(e[1], type);
  });
  moment.restore();
  EXPECT_EQ(checksum(world), saved);
}

TYPED_TEST(HooksInALoad, OfTheNewWorldTakeEffect) {
  using T = Cargo<TypeParam::storage>;
  World world;
  world.declare<T, Trades>();
  const Entities e{world.spawn(T{1}), world.spawn(), world.spawn()};
  world.link<Trades>(e[1], e[2]);
  Moment moment(world, Way::binary);
  Entity made;
  world.on_remove<T>([&](Entity /*entity*/, const T& /*value*/) { world.spawn(Frozen{}); });
  world.on_add<T>([&](Entity entity, const T& /*value*/) {
    ++world.get_mut<T>(entity).weight;
    made = world.spawn(Health{5});
  });
  world.on_link<Trades>([&](Entity /*from*/, Entity to) { world.destroy(to); });
  moment.restore();
  EXPECT_EQ(sorted_matches(world.query<Without<Frozen>>()), (Entities{e[0], e[1], made}));
  EXPECT_EQ(world.size(), 3U);
  EXPECT_EQ(world.get<T>(e[0]).weight, 2);
  EXPECT_EQ(world.get<Health>(made).points, 5);
}

TYPED_TEST(HooksInALoad, TakeEffectAfterAPartialLoadOrAnUnload) {
  using T = Cargo<TypeParam::storage>;
  World world;
  world.declare<T>();
  const Entities part{world.spawn()};
  const Bytes bare = save(world, part);
  world.on_remove<T>([&](Entity /*entity*/, const T& /*value*/) { world.spawn(Frozen{}); });
  world.set(part[0], T{});
  ASSERT_OK(load(world, bare));
  EXPECT_EQ(world.query<With<Frozen>>().count(), 1U);
  world.set(part[0], T{});
  unload(world, part);
  EXPECT_EQ(world.query<With<Frozen>>().count(), 2U);
}

SUITE_FOR_EACH_STORAGE(LoadedRefIn);

TYPED_TEST(LoadedRefIn, IsNullAtOnceIfItsTargetHasDied) {
  using T = Cargo<TypeParam::storage>;
  for (const bool unloads : {false, true}) {
    World world;
    world.declare<T, Trades>();
    const Entities e = world.spawn_many(2);
    const Entities part{world.spawn(T{1, e[0]}), world.spawn(T{2, e[1]})};
    world.link(part[0], e[1], Trades{3, e[0]});
    const Bytes bytes = save(world, part);
    unloads ? unload(world, part) : void();
    world.destroy(e[0]);
    ASSERT_OK(load(world, bytes));
    EXPECT_FALSE(world.get<T>(part[0]).owner);
    EXPECT_FALSE(world.get<Trades>(part[0], e[1]).broker);
    EXPECT_EQ(list_of(world.referrers(e[1])), Entities{part[1]});
  }
}

class AfterARestore : public testing::TestWithParam<Way> {
public:
  AfterARestore() { world.declare<Trades, Watches, Touches, Treasury>(); }

  template <Storage Where> void check_transient_refs() {
    using T = Selection<Where>;
    world.declare<T>();
    const Entities e = world.spawn_many(3);
    unload(world, std::array{e[2]});
    Moment moment(world, GetParam());
    const Entity later = world.spawn();
    world.set(e[0], T{later, {e[1], later, e[2]}});
    world.flush();
    moment.restore();
    EXPECT_FALSE(world.get<T>(e[0]).unit);
    EXPECT_EQ(world.get<T>(e[0]).group, (std::vector<Ref>{e[1], {}, e[2]}));
    EXPECT_EQ(world.spawn(), later);
    EXPECT_TRUE(world.referrers(later).empty());
    EXPECT_EQ(list_of(world.referrers(e[1])), Entities{e[0]});
    world.destroy(e[1]);
    EXPECT_FALSE(world.get<T>(e[0]).group[0]);
  }

  World world;
};

std::string name_of_way(const testing::TestParamInfo<Way>& way) {
  return std::array{"binary", "json", "rollback"}.at(way.index);
}
INSTANTIATE_TEST_SUITE_P(EachWay, AfterARestore,
                         testing::Values(Way::binary, Way::json, Way::rollback), name_of_way);

TEST_P(AfterARestore, ARefInATransientBitmapComponentIsTrue) {
  check_transient_refs<Storage::bitmap>();
}

TEST_P(AfterARestore, ARefInATransientSparseComponentIsTrue) {
  check_transient_refs<Storage::sparse>();
}

TEST_P(AfterARestore, ARefInATransientRuntimeComponentIsTrue) {
  const RuntimeType type =
      RuntimeType::define({.name = "Hover", .transient = true}, {{"unit", ValueKind::ref}});
  const FieldOf<Ref> unit = type.field<Ref>("unit");
  world.declare(type);
  const Entity holder = world.spawn();
  Moment moment(world, GetParam());
  world.add(holder, type);
  const Entity later = world.spawn();
  world.get_mut(holder, unit) = later;
  moment.restore();
  EXPECT_FALSE(world.get(holder, unit));
}

TEST_P(AfterARestore, RefsInUnsavedResourcesAndLinksAreTrue) {
  using T = Selection<Storage::bitmap>;
  world.declare<T>();
  Pipeline pipeline(world);
  const Entities e = world.spawn_many(2);
  Moment moment(world, GetParam());
  const Entity later = world.spawn();
  const T& selection = world.set_resource(T{later, {e[1]}});
  const Treasury& scoped = pipeline.set_resource(Treasury{7, later});
  world.link(e[0], e[1], Watches{1, later});
  moment.restore();
  EXPECT_FALSE(selection.unit);
  EXPECT_EQ(selection.group[0], e[1]);
  EXPECT_TRUE(scoped.coins == 7 && !scoped.keeper);
  ASSERT_TRUE(world.has<Watches>(e[0], e[1]));
  EXPECT_FALSE(world.get<Watches>(e[0], e[1]).through);
}

TEST_P(AfterARestore, RestoredRefsInResourcesAndLinksAreFollowed) {
  const Entities e = world.spawn_many(3);
  const Treasury& treasury = world.set_resource(Treasury{1, e[2]});
  world.link(e[0], e[1], Trades{1, e[2]});
  Moment moment(world, GetParam());
  world.destroy(e[2]);
  world.flush();
  moment.restore();
  EXPECT_TRUE(treasury.keeper == e[2] && world.get<Trades>(e[0], e[1]).broker == e[2]);
  world.destroy(e[2]);
  EXPECT_FALSE(treasury.keeper);
  EXPECT_FALSE(world.get<Trades>(e[0], e[1]).broker);
}

TEST_P(AfterARestore, TransientLinksBetweenSurvivorsStayWithoutHooks) {
  const Entities e = world.spawn_many(4);
  world.link<Watches>(e[3], e[0]);
  Moment moment(world, GetParam());
  world.remove<Watches>(e[3]);
  world.set(e[0], Health{}); // Its row moves.
  world.link(e[0], e[2], Watches{2});
  world.link(e[0], e[1], Watches{1});
  world.link(e[3], e[1], Watches{3});
  world.link<Touches>(e[1], e[2]);
  const Watches* address = &world.get<Watches>(e[0], e[1]);
  int hooks = 0;
  world.on_link<Watches>([&](Entity /*from*/, Entity /*to*/) { ++hooks; });
  world.on_unlink<Watches>([&](Entity /*from*/, Entity /*to*/) { ++hooks; });
  moment.restore();
  EXPECT_EQ(hooks, 0);
  ASSERT_EQ(list_of(world.targets<Watches>(e[0])), (Entities{e[2], e[1]}));
  EXPECT_EQ(list_of(world.sources<Watches>(e[1])), (Entities{e[0], e[3]}));
  EXPECT_FALSE(world.has<Watches>(e[3], e[0]));
  EXPECT_EQ(&world.get<Watches>(e[0], e[1]), address);
  EXPECT_EQ(world.get<Watches>(e[0], e[1]).keenness, 1);
  EXPECT_EQ(sorted_matches(world.query<With<Watches>>()), (Entities{e[0], e[3]}));
  EXPECT_EQ(sorted_matches(world.query<With<Touches>>()), (Entities{e[1], e[2]}));
}

TEST_P(AfterARestore, OtherTransientLinksGoWithoutACascade) {
  const Entities e = world.spawn_many(3);
  Moment moment(world, GetParam());
  const Entity later = world.spawn();
  world.link<Watches>(e[0], later);
  world.link<Watches>(e[1], later);
  world.link<Watches>(e[1], e[2]);
  world.link<Watches>(later, e[2]);
  world.link<Touches>(later, e[2]);
  const auto watch = world.watch<With<Watches>>();
  EXPECT_EQ(watch.read().entered.size(), 3U);
  moment.restore();
  EXPECT_EQ(world.size(), 3U);
  EXPECT_FALSE(world.has<Watches>(e[0]) || world.has<Touches>(e[2]));
  EXPECT_EQ(world.query<With<Watches>>().entities(), Entities{e[1]});
  EXPECT_EQ(list_of(world.sources<Watches>(e[2])), Entities{e[1]});
  EXPECT_EQ(watch.read().exited.size(), 2U);
  EXPECT_TRUE(world.sources<Watches>(world.spawn()).empty());
}

TEST_P(AfterARestore, ValuesKeepTheirAddressesAndKeptReferencesStillCount) {
  using T = Cargo<Storage::sparse>;
  world.declare<T>();
  const Entities e = world.spawn_many(4, T{1});
  world.link(e[0], e[1], Trades{1});
  world.link(e[0], e[2], Trades{5});
  T& cargo = world.get_mut<T>(e[0]);
  Trades& trade = world.get_mut<Trades>(e[0], e[1]);
  Treasury& treasury = world.set_resource(Treasury{1});
  Moment moment(world, GetParam());
  cargo.weight = trade.price = treasury.coins = 2;
  world.unlink<Trades>(e[0], e[2]);
  moment.restore();
  ASSERT_EQ(&world.get<T>(e[0]), &cargo);
  ASSERT_EQ(&world.get<Trades>(e[0], e[1]), &trade);
  ASSERT_EQ(&std::as_const(world).resource<Treasury>(), &treasury);
  EXPECT_EQ((std::array{cargo.weight, trade.price, treasury.coins}), (std::array{1, 1, 1}));

  world.flush();
  cargo.owner = trade.broker = treasury.keeper = e[3];
  world.flush();
  world.destroy(e[3]);
  EXPECT_FALSE(cargo.owner || trade.broker || treasury.keeper);
}

TEST_P(AfterARestore, TheTreeOrderIsThatOfTheRestoredLinks) {
  using T = Cargo<Storage::table>;
  world.declare<T>();
  const Entities e{world.spawn(T{0}), world.spawn(T{1})};
  const auto query = world.query<const T>();
  const auto walk = [&] {
    std::vector<int> weights;
    query.each_parents_first<T>([&](const T& own, const T* parent) {
      weights.insert(weights.end(), {own.weight, parent != nullptr ? parent->weight : -1});
    });
    return weights;
  };
  world.link<ChildOf>(e[0], e[1]);
  Moment moment(world, GetParam());
  world.remove<ChildOf>(e[0]);
  world.link<ChildOf>(e[1], e[0]);
  EXPECT_EQ(walk(), (std::vector{0, -1, 1, 0}));
  moment.restore();
  EXPECT_EQ(walk(), (std::vector{1, -1, 0, 1}));
}

TEST(LinkValuesInCheckpoints, IncludeWritesThroughAKeptReference) {
  World world;
  const Entities e = world.spawn_many(2);
  world.link<Trades>(e[0], e[1]);
  Trades& kept = world.get_mut<Trades>(e[0], e[1]);
  Checkpoint point;
  for (int round = 1; round < 4; ++round) {
    world.flush();
    checkpoint(world, point);
    kept.price = round;
    checkpoint(world, point);
    kept.price = -1;
    rollback(world, point);
    ASSERT_EQ(&world.get<Trades>(e[0], e[1]), &kept);
    EXPECT_EQ(kept.price, round);
  }
}

} // namespace
} // namespace routes
} // namespace test
