#include "snapshot/saves.hpp"

#include <muster/json.hpp>

#include <sstream>

namespace test {
namespace streaming {
namespace {

struct Road {
  static constexpr Traits traits{.name = "Road"};
  static constexpr LinkTraits link{.many = true};
  int length = 0;
  Ref warden{};
};
struct Border {
  static constexpr Traits traits{.name = "Border"};
  static constexpr LinkTraits link{.many = true, .symmetric = true};
  int length = 0;
};
struct Twin {
  static constexpr Traits traits{.name = "Twin"};
  static constexpr LinkTraits link{.symmetric = true};
};
struct Leash {
  static constexpr Traits traits{.storage = Storage::sparse};
  Ref held;
};
struct InSight {
  static constexpr Traits traits{.transient = true};
  static constexpr LinkTraits link{};
};

World make_land() {
  World world;
  world.declare<Road, Border, Twin>();
  return world;
}

Bytes park(World& world, const Entities& region) {
  Bytes bytes = save(world, region);
  unload(world, region);
  return bytes;
}

template <class R> void print_links(World& world, Entity entity, std::ostream& out) {
  out << " |" << (world.query<With<R>>().contains(entity) ? " to" : "");
  for (const Entity to : world.targets<R>(entity)) {
    out << ' ' << to.index();
    if constexpr (!std::is_empty_v<R>) {
      out << '=' << world.get<R>(entity, to).length;
    }
  }
  out << " from";
  for (const Entity from : world.sources<R>(entity)) {
    out << ' ' << from.index();
  }
}

/// Describes every link of the entities, with its value and its place at both ends.
std::string links_of(World& world, const Entities& entities) {
  std::ostringstream out;
  for (const Entity entity : entities) {
    out << entity.index();
    print_links<ChildOf>(world, entity, out);
    print_links<Road>(world, entity, out);
    print_links<Border>(world, entity, out);
    print_links<Twin>(world, entity, out);
    out << '\n';
  }
  return out.str();
}

/// Three regions of two entities each, and one entity that is in none. Their links are made in an
/// order that follows neither the handles nor the regions.
struct Land {
  Land() {
    for (const std::size_t child : {4U, 1U, 6U, 2U, 5U}) {
      world.link<ChildOf>(e[child], e[0]);
    }
    world.link<ChildOf>(e[3], e[6]);
    for (std::size_t step = 0; step < 49; ++step) {
      const std::size_t pair = step * 19 % 49;
      const int length = static_cast<int>(step);
      step % 3 != 0 ? world.link(e[pair / 7], e[pair % 7], Road{length})
                    : world.link(e[pair / 7], e[pair % 7], Border{length});
    }
    world.link<Twin>(e[1], e[2]);
    world.link<Twin>(e[6], e[4]);
  }

  World world = make_land();
  Entities e = world.spawn_many(7);
  std::array<Entities, 3> regions{{{e[0], e[1]}, {e[2], e[3]}, {e[4], e[5]}}};
};

using Order = std::array<std::size_t, 3>;

void for_each_order(const std::function<void(const Order&)>& visit) {
  Order order{0, 1, 2};
  do {
    SCOPED_TRACE(testing::PrintToString(order));
    visit(order);
  } while (std::ranges::next_permutation(order).found && !testing::Test::HasFailure());
}

void check_every_order(bool saves_all_first) {
  for_each_order([&](const Order& leaving) {
    for_each_order([&](const Order& returning) {
      Land land;
      const std::string before = links_of(land.world, land.e);
      std::array<Bytes, 3> saves;
      for (const std::size_t at : leaving) {
        saves.at(at) = save(land.world, land.regions.at(at));
        saves_all_first ? void() : unload(land.world, land.regions.at(at));
      }
      for (const std::size_t at : leaving) {
        unload(land.world, land.regions.at(at));
      }
      for (const std::size_t at : returning) {
        ASSERT_OK(load(land.world, saves.at(at)));
      }
      EXPECT_EQ(links_of(land.world, land.e), before);
    });
  });
}

TEST(StreamedLinks, ReturnInAnyOrderIfEachRegionIsSavedAsItLeaves) { check_every_order(false); }

TEST(StreamedLinks, ReturnInAnyOrderIfAllRegionsAreSavedFirst) { check_every_order(true); }

TEST(StreamedLinks, ReturnInANewWorldThroughJson) {
  Land land;
  land.regions[1].push_back(land.e[6]);
  const std::string before = links_of(land.world, land.e);
  std::vector<std::string> saves;
  for (const Entities& region : land.regions) {
    saves.push_back(save_json(land.world, region));
    unload(land.world, region);
  }
  for_each_order([&](const Order& returning) {
    World world = make_land();
    ASSERT_OK(load_ids(world, save_ids(land.world)));
    for (const std::size_t at : returning) {
      ASSERT_OK(load_json(world, saves[at]));
    }
    EXPECT_EQ(links_of(world, land.e), before);
  });
}

TEST(KeptRefs, AreFollowedInTheNextOwnerOfASlotAcrossALoad) {
  World world;
  world.declare<Leash>();
  const Entity dog = world.spawn();
  const Entity first = world.spawn(Leash{});
  world.get_mut<Leash>(first).held = dog;
  world.flush();
  world.destroy(first);
  const Entity second = world.spawn(Leash{});
  ASSERT_EQ(second.index(), first.index());
  Leash& kept = world.get_mut<Leash>(second);
  ASSERT_OK(load(world, save(world, {dog})));
  world.flush();
  kept.held = dog;
  world.destroy(dog);
  world.flush();
  EXPECT_FALSE(kept.held);
}

TEST(StreamedLinks, KeepTheirPlacesInWholeSavesAndCheckpoints) {
  Land land;
  const std::string before = links_of(land.world, land.e);
  const Bytes parked = park(land.world, land.regions[1]);
  const std::uint64_t sum = checksum(land.world);
  Checkpoint point;
  checkpoint(land.world, point);
  World binary = make_land();
  World json = make_land();
  ASSERT_OK(load(binary, save(land.world)));
  ASSERT_OK(load_json(json, save_json(land.world)));
  release_ids(land.world, land.regions[1]);
  rollback(land.world, point);
  for (World* world : {&binary, &json, &land.world}) {
    EXPECT_EQ(checksum(*world), sum);
    EXPECT_FALSE(world->has<Twin>(land.e[1]));
    ASSERT_OK(load(*world, parked));
    EXPECT_EQ(links_of(*world, land.e), before);
  }
}

class Streaming : public testing::Test {
public:
  Streaming() {
    world.on_link<Road>([this](Entity from, Entity to) { note("link", from, to); });
    world.on_unlink<Road>([this](Entity from, Entity to) { note("unlink", from, to); });
  }

  void note(const std::string& what, Entity from, Entity to) {
    log.push_back(what + ' ' + std::to_string(from.index() - e[0].index()) +
                  std::to_string(to.index() - e[0].index()));
  }

  /// Links the first entity to the next three.
  void build_roads() {
    for (const int to : {1, 2, 3}) {
      world.link(e[0], e[static_cast<std::size_t>(to)], Road{to});
    }
    log.clear();
  }

  Log log;
  World world = make_land();
  const Entities e = world.spawn_many(5);
};

TEST_F(Streaming, ALinkWithAnUnloadedEndShowsNowhere) {
  world.link<ChildOf>(e[0], e[1]);
  world.link<ChildOf>(e[1], e[2]);
  world.link<Twin>(e[0], e[1]);
  park(world, {e[1]});
  EXPECT_FALSE(world.has<ChildOf>(e[0]) || world.has<ChildOf>(e[0], e[1]) || world.has<Twin>(e[0]));
  EXPECT_FALSE(world.target<ChildOf>(e[0]));
  EXPECT_TRUE(world.targets<ChildOf>(e[0]).empty() && world.sources<ChildOf>(e[2]).empty());
  EXPECT_TRUE(world.ancestors(e[0]).empty() && world.descendants(e[2]).empty());
  EXPECT_TRUE(world.components(e[0]).empty());
  EXPECT_EQ((world.query<AnyOf<ChildOf, Twin>>().count()), 0U);
  EXPECT_EQ(world.query<LinkedTo<ChildOf>>().to(e[1]).count(), 0U);
  EXPECT_EQ(world.query<LinkedTo<ChildOf>>().to(e[2]).count(), 0U);
}

TEST_F(Streaming, HooksRunWhenALinkIsHiddenAndWhenItReturnsToItsPlace) {
  build_roads();
  const Bytes far = park(world, {e[2]});
  world.link<Road>(e[0], e[4]);
  world.unlink<Road>(e[0], e[1]);
  ASSERT_OK(load(world, far));
  EXPECT_EQ(log, (Log{"unlink 02", "link 04", "unlink 01", "link 02"}));
  EXPECT_EQ(list_of(world.targets<Road>(e[0])), (Entities{e[2], e[3], e[4]}));
}

TEST_F(Streaming, NoCascadeReachesOrPassesAnUnloadedEntity) {
  world.link<ChildOf>(e[1], e[0]);
  world.link<ChildOf>(e[2], e[1]);
  const Bytes middle = park(world, {e[1]});
  world.destroy(e[0]);
  const Entity successor = world.spawn();
  ASSERT_OK(load(world, middle));
  EXPECT_FALSE(world.has<ChildOf>(e[1]));
  EXPECT_TRUE(world.sources<ChildOf>(successor).empty());
  EXPECT_EQ(world.target<ChildOf>(e[2]), e[1]);
}

TEST_F(Streaming, ReleasingAnEndDropsItsLinksAndNullsRefsToIt) {
  world.link<ChildOf>(e[0], e[1]);
  world.link(e[0], e[2], Road{1, e[1]});
  park(world, {e[1]});
  world.flush();
  EXPECT_EQ(world.get<Road>(e[0], e[2]).warden, e[1]);
  release_ids(world, std::array{e[1]});
  EXPECT_FALSE(world.get<Road>(e[0], e[2]).warden);
  const Entity successor = world.spawn();
  ASSERT_OK(load(world, save(world)));
  EXPECT_TRUE(world.alive(e[0]) && !world.has<ChildOf>(e[0]));
  EXPECT_TRUE(world.sources<ChildOf>(successor).empty());
}

TEST_F(Streaming, ALinkThatWasBrokenMeanwhileReturnsAtTheEndOfTheList) {
  build_roads();
  const Bytes far = park(world, {e[1]});
  world.unlink<Road>(e[0], e[1]);
  ASSERT_OK(load(world, far));
  EXPECT_EQ(log, (Log{"unlink 01", "link 01"}));
  EXPECT_EQ(list_of(world.targets<Road>(e[0])), (Entities{e[2], e[3], e[1]}));

  const Bytes farther = park(world, {e[2]});
  in_loop(world, [&] {
    world.remove<Road>(e[0]);
    world.link<Road>(e[0], e[4]);
  });
  ASSERT_OK(load(world, farther));
  EXPECT_EQ(list_of(world.targets<Road>(e[0])), (Entities{e[4], e[2]}));
}

TEST_F(Streaming, AResidentEntityKeepsASingleLinkThatItHasMadeSince) {
  world.link<ChildOf>(e[0], e[1]);
  world.link<Twin>(e[0], e[1]);
  const Bytes former = park(world, {e[1]});
  world.link<ChildOf>(e[0], e[2]);
  world.link<Twin>(e[2], e[0]);
  const Bytes latter = park(world, {e[2]});
  ASSERT_OK(load(world, former));
  EXPECT_FALSE(world.has<ChildOf>(e[0]) || world.has<Twin>(e[1]));
  ASSERT_OK(load(world, latter));
  EXPECT_EQ(list_of(world.targets<ChildOf>(e[0])), Entities{e[2]});
  EXPECT_EQ(list_of(world.targets<Twin>(e[0])), Entities{e[2]});
}

TEST_F(Streaming, TransientLinksEndAtAnUnload) {
  world.link<InSight>(e[0], e[1]);
  world.link<InSight>(e[1], e[2]);
  ASSERT_OK(load(world, park(world, {e[1]})));
  EXPECT_EQ(world.query<With<InSight>>().count(), 0U);
  EXPECT_TRUE(world.sources<InSight>(e[2]).empty());
}

TEST_F(Streaming, CopiesGetNoLinkThatLeadsOutsideTheirSave) {
  build_roads();
  const Bytes far = park(world, {e[2]});
  const EntityMap copies = *load(world, save(world, {e[0], e[1]}), {.as_new = true});
  ASSERT_OK(load(world, far));
  EXPECT_EQ(list_of(world.targets<Road>(copies[e[0]])), Entities{copies[e[1]]});
  EXPECT_EQ(list_of(world.sources<Road>(e[2])), Entities{e[0]});
}

TEST_F(Streaming, ALoadOverALivingEntityKeepsListedLinksInPlaceWithoutHooks) {
  for (const Entity from : {e[1], e[2], e[3]}) {
    world.link<ChildOf>(from, e[0]);
    world.link(from, e[0], Road{1});
  }
  const Bytes bytes = save(world, {e[2]});
  world.get_mut<Road>(e[2], e[0]).length = 2;
  log.clear();
  ASSERT_OK(load(world, bytes));
  EXPECT_EQ(log, Log{});
  EXPECT_EQ(list_of(world.sources<ChildOf>(e[0])), (Entities{e[1], e[2], e[3]}));
  EXPECT_EQ(list_of(world.sources<Road>(e[0])), (Entities{e[1], e[2], e[3]}));
  EXPECT_EQ(world.get<Road>(e[2], e[0]).length, 1);
}

TEST_F(Streaming, ALoadedEntityTakesTheListsOfItsSave) {
  build_roads();
  world.link<Road>(e[1], e[0]);
  world.link<Road>(e[2], e[0]);
  const Bytes bytes = save(world, {e[0]});
  world.remove<Road>(e[0]);
  world.remove<Road>(e[1]);
  world.link<Road>(e[0], e[4]);
  world.link<Road>(e[0], e[3]);
  world.link<Road>(e[4], e[0]);
  world.link<Road>(e[1], e[0]);
  ASSERT_OK(load(world, bytes));
  EXPECT_EQ(list_of(world.targets<Road>(e[0])), (Entities{e[1], e[2], e[3]}));
  EXPECT_EQ(list_of(world.sources<Road>(e[0])), (Entities{e[1], e[2], e[4]}));
  EXPECT_TRUE(world.sources<Road>(e[4]).empty());
}

// Were the link from 0 to 3 to keep its place, no one order of making would give all four lists.
// So the save's links count as the newest.
TEST_F(Streaming, ListsThatALoadHasReorderedSurviveSavesAndCheckpoints) {
  world.link<Road>(e[0], e[2]);
  world.link<Road>(e[0], e[3]);
  const Bytes first = save(world, {e[0]});
  world.unlink<Road>(e[0], e[2]);
  world.link<Road>(e[1], e[3]);
  world.link<Road>(e[1], e[2]);
  ASSERT_OK(load(world, first));
  EXPECT_EQ(list_of(world.targets<Road>(e[0])), (Entities{e[2], e[3]}));
  EXPECT_EQ(list_of(world.sources<Road>(e[3])), (Entities{e[1], e[0]}));
  EXPECT_EQ(list_of(world.targets<Road>(e[1])), (Entities{e[3], e[2]}));
  EXPECT_EQ(list_of(world.sources<Road>(e[2])), (Entities{e[1], e[0]}));

  const std::string before = links_of(world, e);
  Checkpoint point;
  checkpoint(world, point);
  ASSERT_OK(load(world, park(world, e)));
  EXPECT_EQ(links_of(world, e), before);
  ASSERT_OK(load(world, save(world)));
  EXPECT_EQ(links_of(world, e), before);
  ASSERT_OK(load_json(world, save_json(world)));
  EXPECT_EQ(links_of(world, e), before);
  world.clear();
  rollback(world, point);
  EXPECT_EQ(links_of(world, e), before);
}

} // namespace
} // namespace streaming
} // namespace test
