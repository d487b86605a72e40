#include "model/property.hpp"
#include "json/scenes.hpp"

namespace fleet::reloading {

using test::code_of;
using test::refusal;

/// A level that includes a file of prefabs, both of which a designer edits.
class Reload : public testing::Test, public Yard {
public:
  Reload() {
    write("ships.json", texts["ships.json"]);
    write("level.json", texts["level.json"]);
    scene = *load("level.json");
  }

  void change(const std::string& name, const std::string& from, const std::string& to) {
    std::string& text = texts.at(name);
    text.replace(text.find(from), from.size(), to);
    write(name, text);
  }
  void edit(const std::string& name, const std::string& from, const std::string& to) {
    change(name, from, to);
    EXPECT_TRUE(*reload_json_file(world, scene));
  }
  Entity launch(std::string_view name) {
    const Entity ship = world.instantiate(world.lookup("Frigate"));
    world.set_name(ship, name);
    return ship;
  }

  std::map<std::string, std::string> texts{
      {"ships.json", scene_of(frigate)},
      {"level.json",
       scene_of(
           R"(
        {"name": "Valiant", "base": "Frigate", "components": {"Hull": {"armour": 9}},
         "links": {"Escorts": {"entity": "Raider", "value": {"side": 1}}}},
        {"name": "Raider", "base": "Frigate", "components": {"Cargo": {"tons": 4}}},
        {"components": {"Hull": {"points": 1}}}, {"components": {"Hull": {"points": 2}}}, /*end*/)",
           R"("include": ["ships.json"], "resources": [{"type": "Weather", "value": {"wind": 3}}],)")}};
  LoadedScene scene;
};

TEST_F(Reload, DoesNothingUntilAFileChanges) {
  world.get_mut<Hull>(scene.named("Raider")).points = 5;
  const test::Bytes before = save(world);
  EXPECT_FALSE(*reload_json_file(world, scene));
  int writes = 0;
  world.on_set<Hull>([&](Entity, const Hull&) { ++writes; });
  edit("level.json", "/*end*/", "/* the end */");
  EXPECT_FALSE(*reload_json_file(world, scene));
  EXPECT_EQ(save(world), before);
  EXPECT_EQ(writes, 0);
}

TEST_F(Reload, InstancesTakeTheFieldsThatTheyDoNotOverride) {
  const Entity raider = scene.named("Raider");
  const Entity plain = launch("Plain");
  const Entity special = world.instantiate(scene.named("Frigate"), Hull{6, 80});
  world.get_mut<Hull>(raider).points = world.get_mut<Hull>(plain).points = 17;
  world.set(plain, Motor{2, 11});
  auto changed = world.query<Changed<Hull>>();
  changed.advance();

  edit("ships.json", R"("armour": 4)", R"("armour": 5, "size": [0, 8])");
  EXPECT_EQ(scene.named("Raider"), raider);
  EXPECT_EQ(get<Hull>("Frigate").armour, 5);
  EXPECT_EQ(get<Hull>("Valiant").armour, 9);
  EXPECT_EQ(world.get<Hull>(special).armour, 6);
  EXPECT_EQ(world.get<Hull>(special).size[1], 8);
  for (const Entity ship : {raider, plain}) {
    EXPECT_EQ(world.get<Hull>(ship).armour, 5);
    EXPECT_EQ(world.get<Hull>(ship).points, 17);
  }
  EXPECT_EQ(changed.count(), 4U);

  edit("ships.json", R"("thrust": 2)", R"("thrust": 3)");
  EXPECT_EQ(world.get<Motor>(plain).thrust, 3);
  EXPECT_EQ(world.get<Motor>(plain).fuel, 11);
  edit("ships.json", R"("damage": 3)", R"("pattern": [1, 2], "target": "bridge")");
  EXPECT_EQ(get<Gun>("Plain/fore").damage, 1);
  EXPECT_EQ(get<Gun>("Plain/fore").pattern, (std::vector{1, 2}));
  EXPECT_EQ(get<Gun>("Plain/fore").ship, plain);
  EXPECT_EQ(get<Gun>("Plain/fore").target, world.lookup("Plain/bridge"));
  world.destroy(world.lookup("Plain/bridge"));
  EXPECT_FALSE(get<Gun>("Plain/fore").target);
}

TEST_F(Reload, ComponentsAndChildrenComeAndGoInInstancesToo) {
  const Entity plain = launch("Plain");
  const Entity variant = launch("Variant");
  world.make_prefab(variant);
  world.set_name(world.instantiate(variant), "Grandchild");
  const Entity bridge = world.lookup("Plain/bridge");
  change("ships.json", R"("Motor": {"thrust": 2})", R"("Cloaked": {})");
  edit("ships.json", R"({"name": "bridge"})",
       R"({"name": "aft", "disabled": true, "components": {"Gun": {"target": "fore"}},
           "links": {"Escorts": "fore"}, "children": [{"name": "loader"}]})");
  EXPECT_FALSE(world.alive(bridge));
  for (const std::string name : {"Frigate", "Raider", "Plain", "Variant", "Grandchild"}) {
    const Entity ship = world.lookup(name);
    const Entity aft = world.lookup(ship, "aft");
    EXPECT_TRUE(world.has<Cloaked>(ship) && !world.has<Motor>(ship)) << name;
    EXPECT_EQ(world.get<Gun>(aft).target, world.lookup(ship, "fore")) << name;
    EXPECT_EQ(world.target<Escorts>(aft), world.lookup(ship, "fore")) << name;
    EXPECT_FALSE(world.enabled(aft)) << name;
    EXPECT_EQ(world.has<Prefab>(world.lookup(aft, "loader")), world.has<Prefab>(ship)) << name;
    EXPECT_EQ(world.descendants(ship).size(), 3U) << name;
  }
  edit("ships.json", R"("disabled": true, "components": {"Gun": {)",
       R"("components": {"Gun": {"damage": 8,)");
  EXPECT_EQ(get<Gun>("Plain/aft").damage, 8);
  EXPECT_TRUE(world.enabled(world.lookup(plain, "aft")));
}

TEST_F(Reload, ALevelGainsAndLosesEntitiesAndLinks) {
  const Entity ship = scene.named("Valiant");
  const Entity raider = scene.named("Raider");
  const test::Entities rocks = test::sorted_matches(world.query<Hull, Without<Motor>>());
  world.get_mut<Escorts>(ship, raider).distance = 77;
  world.get_mut<Cargo>(raider).owner = "pirates";
  world.resource<Weather>().rain = 6;
  change("level.json", R"({"components": {"Hull": {"points": 1}}},)", R"({"name": "Buoy"},)");
  change("level.json", R"("side": 1}})", R"("side": 2}}, "Follows": "Buoy")");
  change("level.json", R"("tons": 4)", R"("tons": 5)");
  edit("level.json", R"("wind": 3)", R"("wind": 4)");
  EXPECT_FALSE(world.alive(rocks[0]));
  EXPECT_EQ(world.get<Hull>(rocks[1]).points, 2);
  EXPECT_EQ(world.get<Escorts>(ship, raider).side, 2);
  EXPECT_EQ(world.get<Escorts>(ship, raider).distance, 77);
  EXPECT_EQ(world.target<Follows>(ship), scene.named("Buoy"));
  EXPECT_EQ(*world.get<Cargo>(raider).tons, 5);
  EXPECT_EQ(world.get<Cargo>(raider).owner, "pirates");
  EXPECT_EQ(world.resource<Weather>().wind, 4);
  EXPECT_EQ(world.resource<Weather>().rain, 6);

  edit("level.json", R"("points": 2)", R"("points": 3)");
  EXPECT_EQ(world.get<Hull>(rocks[1]).points, 3);
}

TEST_F(Reload, WhatWasDestroyedInPlayStaysSo) {
  world.destroy(scene.named("Raider"));
  world.destroy(world.lookup(launch("Plain"), "fore"));
  const std::size_t size = world.size();
  change("level.json", R"("base": "Frigate", "components": {"Cargo")",
         R"("base": "Frigate", "children": [{}], "components": {"Cargo")");
  edit("ships.json", R"("damage": 3)", R"("damage": 4, "target": "Raider")");
  EXPECT_EQ(world.size(), size);
  EXPECT_FALSE(get<Gun>("Valiant/fore").target);
  edit("ships.json", R"("damage": 4)", R"("damage": 5)");
  EXPECT_EQ(world.size(), size);
}

TEST_F(Reload, AWrongFileChangesNothingAndCanBeMended) {
  launch("Plain");
  world.forbid<With<Cloaked, Cargo>>("freight is seen");
  world.link<Follows>(scene.named("Raider"), scene.named("Valiant"));
  const test::Bytes before = save(world);
  const std::string level = texts["level.json"];
  for (std::size_t length = 0; length < level.size(); length += 7) {
    write("level.json", level.substr(0, length));
    EXPECT_MENTIONS(refusal(reload_json_file(world, scene)), "level.json: line ");
  }
  change("level.json", "/*end*/", R"({"name": "New"})");
  for (const auto& [to, message] :
       {std::pair(R"("Motor": {"thrusts")", "ships.json: line 4, column 66"),
        std::pair(R"("Cloaked": {}, "Motor": {"thrust")", "freight is seen")}) {
    change("ships.json", R"("Motor": {"thrust")", to);
    EXPECT_MENTIONS(refusal(reload_json_file(world, scene)), message);
    change("ships.json", to, R"("Motor": {"thrust")");
  }
  change("level.json", R"("links": {)", R"("links": {"Follows": "Raider", )");
  EXPECT_MENTIONS(refusal(reload_json_file(world, scene)), "would close a cycle");
  std::filesystem::remove(folder.path / "ships.json");
  EXPECT_MENTIONS(refusal(reload_json_file(world, scene)), "ships.json");
  EXPECT_EQ(save(world), before);

  change("level.json", R"("Follows": "Raider", )", "");
  edit("ships.json", R"("armour": 4)", R"("armour": 5)");
  EXPECT_EQ(get<Hull>("Plain").armour, 5);
  EXPECT_TRUE(world.lookup("New"));
}

TEST_F(Reload, GoesOnInAWorldThatLoadedASave) {
  launch("Plain");
  Yard other;
  ASSERT_OK(muster::load(other.world, save(world)));
  change("ships.json", R"("armour": 4)", R"("armour": 5)");
  EXPECT_TRUE(*reload_json_file(other.world, scene));
  EXPECT_EQ(other.get<Hull>("Plain").armour, 5);
}

TEST_F(Reload, FindsItsEntitiesInASaveThatGivesThemOtherHandles) {
  const std::string ann = R"({"name": "ann", "components": {"Hull": {"points": 1}}},)";
  const std::string bob = R"({"name": "bob", "components": {"Hull": {"points": 2}}},)";
  const std::string cat = R"({"name": "cat", "children": [{"name": "ann"}]},)";
  for (const std::string nameless : {"", "{},"}) {
    Yard played;
    played.write("crew.json", scene_of(ann + bob + nameless));
    LoadedScene crew = *played.load("crew.json");
    played.write("crew.json", scene_of(cat + ann + bob + nameless));
    ASSERT_TRUE(*reload_json_file(played.world, crew));

    Yard resumed;
    resumed.write("crew.json", scene_of(cat + ann + bob + nameless));
    crew = *resumed.load("crew.json");
    ASSERT_OK(muster::load(resumed.world, save(played.world)));
    resumed.write("crew.json", scene_of(cat + bob + nameless));
    const Result<bool> reloaded = reload_json_file(resumed.world, crew);
    if (nameless.empty()) {
      EXPECT_TRUE(*reloaded);
      EXPECT_FALSE(resumed.world.lookup("ann"));
      EXPECT_EQ(resumed.world.size(), 3U);
      EXPECT_EQ(crew.named("bob"), resumed.world.lookup("bob"));
    } else {
      EXPECT_TRUE(!reloaded && reloaded.error().code() == Errc::bad_data);
      EXPECT_EQ(checksum(resumed.world), checksum(played.world));
    }
  }
}

TEST_F(Reload, LeavesTheSaveOfAnotherLevelAlone) {
  const auto level = [](const std::string& first, const std::string& second, int points) {
    const std::string rest = R"(", "components": {"Hull": {"points": )" + std::to_string(points);
    return scene_of(R"({"name": ")" + first + R"("}, {"name": ")" + second + rest + "}}}");
  };
  for (const auto& [first, fresh] : {std::pair("dock", false), {"dock", true}, {"hero", true}}) {
    Yard cave;
    ASSERT_OK(load_json(cave.world, level(first, "bat", 7)));
    Yard game;
    game.write("town.json", level("hero", "cat", 1));
    LoadedScene town = *game.load("town.json");
    ASSERT_OK(muster::load(game.world, save(cave.world), {.fresh = fresh}));
    game.write("town.json", level("hero", "cat", 2));
    EXPECT_TRUE(*reload_json_file(game.world, town));
    EXPECT_EQ(checksum(game.world), checksum(cave.world)) << first << fresh;
  }
}

TEST_F(Reload, FollowsWhatWasRenamedInPlayThroughASave) {
  world.set_name(scene.named("Raider"), "Prize");
  ASSERT_OK(muster::load(world, save(world)));
  edit("level.json", R"("tons": 4)", R"("tons": 5)");
  EXPECT_EQ(*get<Cargo>("Prize").tons, 5);
}

TEST_F(Reload, ReachesTheScenesThatUseItsPrefabs) {
  write("other.json",
        scene_of(R"({"name": "Scout", "base": "Frigate", "components": {"Hull": {"points": 9}}})"));
  LoadedScene other = *load("other.json");
  edit("ships.json", R"("armour": 4, "points": 80)", R"("armour": 5, "points": 90)");
  EXPECT_EQ(get<Hull>("Scout").armour, 5);
  EXPECT_EQ(get<Hull>("Scout").points, 9);
  write("other.json", scene_of(R"({"name": "Scout", "base": "Frigate"})"));
  EXPECT_TRUE(*reload_json_file(world, other));
  EXPECT_EQ(get<Hull>("Scout").points, 90);
}

TEST_F(Reload, NeedsASceneFromAFile) {
  LoadedScene text = *add("");
  EXPECT_ERROR(bad_argument, reload_json_file(world, text));
  EXPECT_ERROR(during_iteration,
               test::in_loop(world, [&] { (void)reload_json_file(world, scene); }));
}

/// One of a family of scenes that share their names.
std::string random_scene(std::minstd_rand& random) {
  const auto maybe = [&](const std::string& text) { return random() % 2 == 0 ? text : ""; };
  const auto number = [&] { return std::to_string(random() % 3); };
  const auto body = [&](const std::string& near) {
    std::string text = R"("components": {)";
    text += maybe(R"("Hull": {)" + maybe(R"("armour": )" + number() + ',') + "},");
    text += maybe(R"("Motor": {)" + maybe(R"("fuel": )" + number()) + "},");
    text += maybe(R"("Gun": {)" + maybe(R"("target": ")" + near + "\",") + "},");
    text += maybe(R"("Cargo": {"tons": )" + number() + "},") + R"(}, "links": {)";
    text +=
        maybe(R"("Escorts": {"entity": ")" + near + R"(", "value": {"side": )" + number() + "}}");
    return text + "}," + maybe(R"("disabled": true,)");
  };
  const auto children = [&](const std::string& root) {
    std::string text = R"("children": [)";
    for (const std::string name : {"x", "y"}) {
      const std::string inner = maybe(R"("children": [{"name": "z", )" + body(root) + "}]");
      text += maybe(R"({"name": ")" + name + "\"," + body(root) + inner + "},");
    }
    return text + ']';
  };
  std::string text = R"({"name": "Port"}, {"name": "A", "prefab": true,)" + body("Port");
  text += children("A") + R"(}, {"name": "B", "prefab": true,)";
  text += maybe(R"("base": "A",)") + body("B");
  text += children("B") + "},";
  for (const std::string name : {"c", "d", "e"}) {
    const std::string start = R"({"name": ")" + name + "\"," + maybe(R"("base": "B",)");
    const std::string own = body("Port");
    text += maybe(start + own + children(name) + "},");
  }
  return Yard::scene_of(text);
}

/// By paths, and so blind to handles and to the order of rows.
std::map<std::string, std::string> describe(World& world) {
  std::map<std::string, std::string> all;
  const auto note = [&](Entity entity) {
    std::ostringstream out;
    out << world.enabled(entity) << world.has<Prefab>(entity);
    out << " hull " << (world.has<Hull>(entity) ? world.get<Hull>(entity).armour : -1);
    out << " motor " << (world.has<Motor>(entity) ? world.get<Motor>(entity).fuel : -1);
    out << " gun " << (world.has<Gun>(entity) ? world.path(world.get<Gun>(entity).target) : "none");
    out << " cargo " << (world.has<Cargo>(entity) ? *world.get<Cargo>(entity).tons : -1);
    for (const Entity other : world.targets<Escorts>(entity)) {
      out << ' ' << world.path(other) << world.get<Escorts>(entity, other).side;
    }
    all[world.path(entity)] += out.str();
  };
  std::ranges::for_each(world.query<IncludeDisabled>().entities(), note);
  std::ranges::for_each(world.query<With<Prefab>, IncludeDisabled>().entities(), note);
  return all;
}

TEST(ReloadModel, AWorldThatWasNotPlayedEqualsOneThatLoadsTheNewFile) {
  EXPECT_TRUE(test::check_property([] {
    std::minstd_rand random(static_cast<unsigned>(*test::below(1'000'000)) + 1);
    const auto start = [](Yard& yard, const std::string& text) {
      yard.write("level.json", text);
      LoadedScene scene = *yard.load("level.json");
      yard.world.set_name(yard.world.instantiate(scene.named("B")), "late");
      return scene;
    };
    Yard live;
    LoadedScene scene = start(live, random_scene(random));
    for (int round = 0; round < 6; ++round) {
      const std::string text = random_scene(random);
      const Entity late = live.world.lookup("late");
      live.write("level.json", text);
      RC_ASSERT(*reload_json_file(live.world, scene));
      Yard fresh;
      start(fresh, text);
      RC_ASSERT(describe(live.world) == describe(fresh.world));
      RC_ASSERT(live.world.lookup("late") == late);
    }
  }));
}

} // namespace fleet::reloading
