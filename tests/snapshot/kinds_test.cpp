// Containers, variants, enums, durations and saved forms, in both formats and through migration.

#include "snapshot/saves.hpp"
#include "snapshot/watchtower.hpp"
#include "snapshot/zoo.hpp"

#include <muster/json.hpp>

#include <list>

namespace kinds {

using namespace muster;

/// All of these are one type to a save.
template <class T> struct Box {
  static constexpr Traits traits{.name = "Box"};
  T value{};
};

enum class Before : std::uint8_t { calm, angry, sad };
enum class After : std::int16_t { bored = -200, calm, furious, blue }; // NOLINT(*-enum-size)
enum class Short : std::uint8_t { calm };
enum Bits1 : std::uint8_t { wet = 1, hot = 2 };
enum class Bits2 : std::uint8_t { cold = 1, wet = 2, hot = 4 };
enum class Far : std::uint32_t { near = 0, far = 100'000 };

struct Circle {
  float radius = 0;
};
struct Square {
  int side = 0;
};

struct Shape {
  int layer = 0;
  static constexpr std::tuple fields{field("layer", &Shape::layer)};
};
struct Forgetful : Shape {
  float radius = 0;
};
struct Alias : Shape {};

struct Counter {
  int count = 0;
};
struct Percent {
  int value = 0;
};
struct Moody {
  static constexpr Traits traits{.name = "Box", .version = 1};
};
struct Round {};
struct Link {
  std::unique_ptr<Link> next;
};
struct Threat {
  std::shared_ptr<std::vector<Entity>> foes = std::make_shared<std::vector<Entity>>();
};
struct Grudge {
  Ref worst;
  std::shared_ptr<std::vector<Ref>> others = std::make_shared<std::vector<Ref>>();
};

template <int Depth> struct Nest {
  Nest<Depth - 1> inner;
};
template <> struct Nest<0> {
  std::int8_t core = 0;
};

} // namespace kinds

template <> struct muster::Saving<kinds::After> {
  static constexpr FormerName renamed[] = {{"angry", "furious"}, {"sad", "blue"}};
  static constexpr std::pair<std::string_view, kinds::After> enumerators[] = {
      {"bored", kinds::After::bored},
      {"calm", kinds::After::calm},
      {"furious", kinds::After::furious},
      {"blue", kinds::After::blue}};
};
template <> struct muster::Saving<kinds::Counter> {
  static std::string write(kinds::Counter& counter) { return std::to_string(counter.count); }
  static kinds::Counter read(const std::string& text) { return {std::stoi(text)}; }
};
template <> struct muster::Saving<kinds::Percent> {
  static int write(kinds::Percent percent) { return percent.value; }
  static kinds::Percent read(int value) {
    return value <= 100 ? kinds::Percent{value} : throw std::range_error("over 100");
  }
};
template <> struct muster::Saving<kinds::Moody> {
  static void migrate(kinds::Moody& /*value*/, ValueView /*old*/, std::uint32_t /*version*/) {
    throw std::runtime_error("not today");
  }
};
template <> struct muster::Saving<kinds::Round> {
  static kinds::Round write(kinds::Round round) { return round; }
  static kinds::Round read(kinds::Round round) { return round; }
};
template <> struct muster::Saving<kinds::Threat> {
  static std::vector<Entity> write(const kinds::Threat& threat) { return *threat.foes; }
  static kinds::Threat read(const std::vector<Entity>& foes) {
    return {std::make_shared<std::vector<Entity>>(foes)};
  }
};
template <> struct muster::Saving<kinds::Grudge> {
  using Form = std::pair<Ref, std::vector<Ref>>;
  static Form write(const kinds::Grudge& grudge) { return {grudge.worst, *grudge.others}; }
  static kinds::Grudge read(const Form& form) {
    return {form.first, std::make_shared<std::vector<Ref>>(form.second)};
  }
};

namespace test {
namespace {

using namespace std::chrono_literals;
template <class T> using Boxed = kinds::Box<T>;

template <class T> World world_for(const WorldOptions& options = {}) {
  World world(options);
  world.declare<T>();
  return world;
}

template <class T> World world_holding(T value) {
  World world = world_for<Boxed<T>>();
  world.set_resource(Boxed<T>{std::move(value)});
  return world;
}

/// Loads the world in both formats, as a program whose field is a T. The last load is returned.
template <class T> Result<T> reloaded(const World& old) {
  World world = world_for<Boxed<T>>();
  World twin = world_for<Boxed<T>>();
  const Result<EntityMap> loaded = load(world, save(old));
  EXPECT_EQ(load_json(twin, save_json(old)).has_value(), loaded.has_value());
  EXPECT_EQ(checksum(world), checksum(twin));
  return loaded ? Result<T>(std::move(world.resource<Boxed<T>>().value)) : loaded.error();
}

template <class To, class From> Result<To> migrated(From old) {
  return reloaded<To>(world_holding(std::move(old)));
}

template <class T> Result<T> from_scene(const std::string& value) {
  World world = world_for<Boxed<T>>();
  const Result<LoadedScene> loaded =
      load_json(world, R"({"resources": [{"type": "Box", "value": {"value": )" + value + "}}]}");
  return loaded ? Result<T>(std::move(world.resource<Boxed<T>>().value)) : loaded.error();
}

TEST(Enums, MatchByNameOrFormerName) {
  using kinds::After;
  using kinds::Before;
  EXPECT_EQ(*migrated<After>(Before::calm), After::calm);
  EXPECT_EQ(*migrated<After>(Before::angry), After::furious);
  EXPECT_EQ(*migrated<After>(Before{3}), After{3}) << "a value without a name keeps its number";
  EXPECT_EQ(*migrated<kinds::Bits2>(kinds::Bits1{3}), kinds::Bits2{6}) << "flags go one by one";
  EXPECT_EQ(*migrated<Before>(2), Before::sad);
  EXPECT_EQ(*migrated<int>(Before::sad), 2);
  EXPECT_EQ(*migrated<kinds::Far>(kinds::Far::far), kinds::Far::far);
  EXPECT_MENTIONS(refusal(migrated<kinds::Short>(Before::sad)),
                  "Box.value: its saved value \"sad\" is no longer an enumerator");
}

TEST(Enums, JsonShowsNamesAndReadsNumbersToo) {
  using kinds::After;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"({"value": "blue"})",
                      save_json(world_holding(After::blue)));
  for (const char* text : {R"("blue")", R"("sad")", "-197", R"("-197")"}) {
    EXPECT_EQ(*from_scene<After>(text), After::blue) << text;
  }
  EXPECT_MENTIONS(refusal(from_scene<After>(R"("blu")")),
                  R"(Box.value: there is no enumerator "blu"; did you mean "blue"?)");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "blue against calm",
                      diff(world_holding(After::blue), world_holding(After::calm)).value().message);
}

TEST(Durations, ChangeTheirUnitWhileNothingIsLost) {
  using Seconds = std::chrono::duration<float>;
  EXPECT_EQ(*migrated<std::chrono::milliseconds>(-3s), -3000ms);
  EXPECT_EQ(*migrated<std::chrono::seconds>(4000ms), 4s);
  EXPECT_EQ(*migrated<Seconds>(1ms), Seconds(0.001F));
  EXPECT_EQ(*migrated<std::chrono::milliseconds>(Seconds(1.5F)), 1500ms);
  EXPECT_MENTIONS(refusal(migrated<std::chrono::seconds>(4001ms)), "4001 does not fit");
  EXPECT_MENTIONS(refusal(migrated<std::chrono::milliseconds>(std::chrono::seconds::max())),
                  "in the new unit");
}

TEST(Variants, MatchByTheNamesOfTheirAlternatives) {
  using Old = std::variant<kinds::Circle, int>;
  using New = std::variant<kinds::Square, int, kinds::Circle>;
  EXPECT_EQ(std::get<2>(*migrated<New>(Old{kinds::Circle{2}})).radius, 2);
  EXPECT_MENTIONS(refusal(migrated<Old>(New{})), "the alternative \"Square\"");
  EXPECT_EQ(std::get<1>(*from_scene<New>(R"({"int32": 4})")), 4);
  EXPECT_MENTIONS(refusal(from_scene<New>(R"({"Cirle": {}})")), "did you mean \"Circle\"");
  EXPECT_MENTIONS(refusal(from_scene<New>(R"({"int32": 4, "Circle": {}})")), "has one key");
}

TEST(Containers, ChangeTheirKindUnlessKeysWouldMerge) {
  using Map = std::map<std::string, int>;
  using Pairs = std::list<std::pair<std::string, int>>;
  EXPECT_EQ(*migrated<Map>(Pairs{{"b", 1}, {"a", 2}}), (Map{{"a", 2}, {"b", 1}}));
  EXPECT_EQ(*migrated<Pairs>(Map{{"b", 1}}), (Pairs{{"b", 1}}));
  EXPECT_MENTIONS(refusal(migrated<Map>(Pairs{{"a", 1}, {"a", 2}})), "the same key");
  EXPECT_MENTIONS(refusal(migrated<Map>(std::multimap<std::string, int>{{"a", 1}, {"a", 2}})),
                  "Box.value: a key is there twice");
  EXPECT_EQ(*from_scene<Map>(R"({"a": 1})"), (Map{{"a", 1}}));
  EXPECT_EQ(*from_scene<Map>(R"([["a", 1], {"key": "b"}])"), (Map{{"a", 1}, {"b", 0}}));
  EXPECT_MENTIONS(refusal(from_scene<Map>("[[\"a\", 1],\n [\"a\", 2]]")),
                  "line 2, column 2: Box.value[]: this key is there twice");
  EXPECT_EQ(*migrated<Map>(Map{{"\xff", 1}}), (Map{{"\xff", 1}}));
}

TEST(Containers, UnorderedOnesHashAlikeInAnyOrder) {
  std::unordered_map<int, int> up;
  std::unordered_map<int, int> down(500);
  for (int key = 0; key < 50; ++key) {
    up[key - 9] = key;
    down[40 - key] = 49 - key;
  }
  EXPECT_EQ(save(world_holding(up)), save(world_holding(down)));
}

TEST(Containers, AnArrayOfAMillionElementsIsSaved) {
  using Field = std::array<std::uint8_t, 1'000'000>;
  auto field = std::make_unique<Field>();
  field->back() = 7;
  const World world = world_holding(std::move(field));
  World other = world_for<Boxed<std::unique_ptr<Field>>>();
  ASSERT_OK(load(other, save(world)));
  EXPECT_EQ(other.resource<Boxed<std::unique_ptr<Field>>>().value->back(), 7);
  ASSERT_OK(load_json(other, save_json(world)));
  EXPECT_EQ(checksum(other), checksum(world));
}

TEST(Engines, GoOnWhereTheyWere) {
  std::mt19937 engine(5);
  engine.discard(700);
  EXPECT_EQ(*migrated<std::mt19937>(engine), engine);
  EXPECT_MENTIONS(refusal(from_scene<std::mt19937>(R"("1 2 3")")), "this is not the state of");
}

TEST(SavedForms, AWriteThatIsNotConstCountsAndOlderSavesOpen) {
  EXPECT_EQ(*migrated<std::string>(kinds::Counter{4}), "4");
  World world = world_for<Boxed<kinds::Counter>>();
  ASSERT_OK(load_json(world, R"({"format": 1, "content": "world",
    "types": {"Box": {"schema": {"fields": {"value": {"fields": {"count": "int32"}}}}}},
    "resources": [{"type": "Box", "value": {"value": {"count": 6}}}]})"));
  EXPECT_EQ(world.resource<Boxed<kinds::Counter>>().value.count, 6);
}

TEST(SavedForms, WhatTheUsersCodeThrowsIsAnErrorWithAPlace) {
  const std::string cause = "Box.value: the read of Saving<kinds::Percent> threw: over 100";
  EXPECT_MENTIONS(refusal(migrated<kinds::Percent>(101)), cause);
  EXPECT_MENTIONS(refusal(migrated<kinds::Percent>(kinds::Before{101})), cause);
  EXPECT_MENTIONS(refusal(from_scene<kinds::Percent>("101")), "column 51: " + cause);
  World world = world_for<kinds::Moody>();
  const Entity kept = world.spawn();
  EXPECT_MENTIONS(refusal(load(world, save(world_holding(1)))),
                  "the migrate of Saving<kinds::Moody> threw: not today");
  EXPECT_TRUE(world.alive(kept));
}

TEST(SavedForms, TheirHandlesLeadToTheCopies) {
  World world = world_for<kinds::Threat>();
  const Result<LoadedScene> scene = load_json(world, R"({"entities": [
    {"name": "me", "components": {"Threat": ["foe"]}, "children": [{"name": "foe"}]}]})");
  ASSERT_OK(scene);
  EXPECT_EQ(*world.get<kinds::Threat>(scene->named("me")).foes, Entities{scene->named("foe")});
  const Entity copy = world.instantiate(scene->named("me"));
  EXPECT_EQ(*world.get<kinds::Threat>(copy).foes, list_of(world.descendants(copy)));
  EXPECT_EQ(*world.get<kinds::Threat>(scene->named("me")).foes, Entities{scene->named("foe")});
}

TEST(SavedForms, TheirRefsAreFollowed) {
  World world = world_for<kinds::Grudge>();
  const Entities foes = world.spawn_many(3);
  const Entity holder = world.spawn(
      kinds::Grudge{foes[0], std::make_shared<std::vector<Ref>>(foes.begin() + 1, foes.end())});
  for (const Entity foe : foes) {
    EXPECT_EQ(list_of(world.referrers(foe)), Entities{holder});
  }
  world.destroy(foes[1]);
  EXPECT_EQ(*world.get<kinds::Grudge>(holder).others, (std::vector<Ref>{{}, foes[2]}));
  world.destroy(foes[0]);
  EXPECT_FALSE(world.get<kinds::Grudge>(holder).worst);
  ASSERT_OK(load(world, save(world)));
  world.destroy(foes[2]);
  EXPECT_EQ(*world.get<kinds::Grudge>(holder).others, std::vector<Ref>(2));
}

template <class T> std::optional<Error> refusal_of_type(const WorldOptions& options) {
  return error_of([&] { (void)world_for<T>(options); });
}

TEST(Declaring, ADescriptionThatLeavesMembersOutIsRefused) {
  EXPECT_MENTIONS(refusal_of_type<Boxed<kinds::Forgetful>>({}),
                  "kinds::Forgetful has members of its own, but only the `fields` of its base");
  EXPECT_FALSE(refusal_of_type<kinds::Alias>({}));
}

TEST(Declaring, ASavableWorldRefusesWhatASaveWould) {
  const WorldOptions savable{.savable = true};
  EXPECT_FALSE(refusal_of_type<Boxed<int*>>({})) << "side data is for worlds that are not saved";
  EXPECT_MENTIONS(refusal_of_type<Boxed<int*>>(savable), ".value");
  EXPECT_MENTIONS(refusal_of_type<kinds::Round>(savable), "lead in a circle");
  EXPECT_MENTIONS(refusal_of_type<std::vector<std::int64_t>>(savable), "give it a Traits::name");
  EXPECT_MENTIONS(refusal_of_type<Boxed<kinds::Nest<62>>>(savable), "nested more than 64 deep");
  EXPECT_FALSE(refusal_of_type<Boxed<kinds::Nest<61>>>(savable));
  World ignorant;
  ASSERT_OK(load(ignorant, save(world_holding(kinds::Nest<61>{}))));
  ASSERT_OK(load_json(ignorant, save_json(ignorant)));
}

TEST(Containers, AChainIsSavedAsDeepAsItLoads) {
  const auto chain = [](int links) {
    kinds::Link first;
    for (kinds::Link* last = &first; links > 1; --links) {
      last = (last->next = std::make_unique<kinds::Link>()).get();
    }
    return first;
  };
  ASSERT_OK(migrated<kinds::Link>(chain(128)));
  EXPECT_ERROR(limit, save(world_holding(chain(129))));
}

// The files were written when the format was fixed. They must never be written again.
TEST(SaveFiles, Format2Opens) {
  const std::filesystem::path samples = MUSTER_TESTS "/snapshot/samples";
  for (const std::string name : {"format-2.sav", "format-2-zstd.sav", "format-2.json"}) {
    World world = world_for<zoo::Animal>();
    ASSERT_TRUE(name.ends_with(".sav") ? load_file(world, samples / name).has_value()
                                       : load_json_file(world, samples / name).has_value());
    const Entities all = game::everyone(world);
    ASSERT_EQ(all.size(), 2U);
    const auto [first, second] = std::minmax(all[0], all[1]);
    EXPECT_TRUE(world.get<zoo::Animal>(first) == zoo::sample(second)) << name;
  }
}

TEST(SaveFiles, ASessionOfFormat2Resumes) {
  watchtower::Game unbroken;
  unbroken.begin();
  unbroken.run(9);
  const std::filesystem::path samples = MUSTER_TESTS "/snapshot/samples";
  for (const std::string name : {"format-2-session.sav", "format-2-session.json"}) {
    watchtower::Game game;
    const LoadOptions options{.pipelines = {&game.pipeline}};
    ASSERT_TRUE(name.ends_with(".sav")
                    ? load_file(game.world, samples / name, options).has_value()
                    : load_json_file(game.world, samples / name, options).has_value());
    game.run(9);
    EXPECT_GT(game.world.get<watchtower::Guard>(game.world.lookup("Tower/south")).alarms, 300);
    EXPECT_EQ(checksum(game.world), checksum(unbroken.world)) << name;
  }
}

} // namespace
} // namespace test
