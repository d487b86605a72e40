#include "snapshot/saves.hpp"

#include <muster/json.hpp>

namespace test {
namespace {

RuntimeType declare_numbered(World& world, const std::string& name, int number = 0) {
  RuntimeType type =
      RuntimeType::define({.name = name, .storage = Storage::bitmap}, {{"number", number}});
  world.declare(type);
  return type;
}

// Lists of more than 32 columns or components are indexed, and shorter ones are searched.
TEST(ManyTypes, LongListsOfColumnsSaveAndLoad) {
  World world;
  const Entities entities = world.spawn_many(100);
  for (std::size_t at = 0; at < entities.size(); ++at) {
    const RuntimeType type =
        declare_numbered(world, "T" + std::to_string(at), static_cast<int>(at));
    world.add(entities[0], type);
    world.add(entities[at], type);
  }
  World from_bytes;
  ASSERT_OK(load(from_bytes, save(world)));
  EXPECT_EQ(checksum(from_bytes), checksum(world));
  World from_json;
  ASSERT_OK(load_json(from_json, save_json(world)));
  EXPECT_EQ(checksum(from_json), checksum(world));
}

TEST(ManyTypes, AShortNameMustFitOneType) {
  World world;
  const RuntimeType ore = declare_numbered(world, "mine::Ore");
  for (const char* name : {"mine::IronOre", "b::Cart", "a::Cart", "Or"}) {
    declare_numbered(world, name);
  }
  const Result<LoadedScene> scene =
      load_json(world, R"({"entities": [{"name": "vein", "components": {"Ore": {}}}]})");
  ASSERT_OK(scene);
  EXPECT_TRUE(world.has(scene->named("vein"), ore));
  EXPECT_MENTIONS(refusal(load_json(world, R"({"entities": [{"components": {"Cart": {}}}]})")),
                  "may be a::Cart or b::Cart");
}

} // namespace
} // namespace test
