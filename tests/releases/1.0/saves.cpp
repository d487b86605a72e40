// The snapshot and JSON modules.

#include "expect.hpp"

#include <muster/json.hpp>
#include <muster/snapshot.hpp>

using namespace muster;

struct OldArmour {
  static constexpr Traits traits{.name = "Shield"};
  int strength = 0;
};
struct Armour {
  static constexpr Traits traits{.version = 1};
  int points = 0;
  int doubled = 0;
};
template <> struct muster::Saving<Armour> {
  static constexpr FormerName renamed[] = {{.former = "Shield"},
                                           {.former = "strength", .field = "points"}};
  static void migrate(Armour& value, ValueView old, std::uint32_t /*version*/) {
    value.doubled = 2 * old.get<int>("strength");
  }
};

class Secret {
public:
  explicit Secret(int number = 0) : number_(number) {}
  [[nodiscard]] int number() const { return number_; }

private:
  int number_;
};
template <> struct muster::Saving<Secret> {
  static int write(const Secret& value) { return value.number(); }
  static Secret read(int saved) { return Secret(saved); }
};

namespace {

void migration() {
  World old;
  old.declare<OldArmour, Secret>();
  const Entity knight = old.spawn(OldArmour{4}, Secret(9));
  expect(save_file(old, "release-1.0.sav", SaveOptions{.compression = 3}).has_value());

  World world;
  world.declare<Secret>();
  const Result<EntityMap> map =
      load_file(world, "release-1.0.sav", LoadOptions{.as_new = false, .max_bytes = 1 << 20});
  expect(map->size() == 1 && (*map)[knight] == knight && map->unknown_types().at(0) == "Shield");
  expect(checksum(world) == checksum(old) && world.get<Secret>(knight).number() == 9);
  world.declare<Armour>();
  expect(adopt_types(world) && world.get<Armour>(knight).points == 4 &&
         world.get<Armour>(knight).doubled == 8);

  // Only a plugin may call it.
  void (*const detach)(World&) = &detach_plugin;
  world.dispose();
  try {
    detach(world);
    expect(false);
  } catch (const Error& error) {
    expect(error.code() == Errc::disposed);
  }
}

void streaming_and_rollback() {
  World world;
  world.declare<Armour>();
  const std::vector<Entity> region = world.spawn_many(2, Armour{1, 2});
  const std::vector<std::byte> ids = save_ids(world);
  const std::vector<std::byte> parked = save(world, region);
  Checkpoint before;
  checkpoint(world, before);
  unload(world, region);
  release_ids(world, region);
  rollback(world, before);

  World other;
  other.declare<Armour>();
  expect(load_ids(other, ids) && load(other, parked) && !diff(world, other) &&
         save(world) == save(other));
  other.get_mut<Armour>(region[1]).points = 5;
  const Difference difference = diff(world, other).value();
  expect(difference.entity == region[1] && difference.component == "Armour" &&
         difference.field == "points" && !difference.message.empty());
  expect(load(other, save(world, {region[0]}), {.as_new = true}) && other.size() == 3);
}

void scenes() {
  World world;
  world.declare<Armour>();
  const Result<LoadedScene> scene = load_json(
      world, R"({"entities": [{"name": "knight", "components": {"Armour": {"points": 3}}}]})");
  const std::array knight{scene->named("knight")};
  expect(scene->names().size() == 1 && world.get<Armour>(knight[0]).points == 3);
  expect(save_json(world, knight) != save_json(world) && save_json_file(world, "release-1.0.json"));
  World other;
  expect(load_json_file(other, "release-1.0.json") && checksum(other) == checksum(world));
}

} // namespace

int main() {
  migration();
  streaming_and_rollback();
  scenes();
  return failures;
}
