// A hand-written scene with a prefab and a reference by name.

#include <muster/json.hpp>

#include <iostream>

using namespace muster;

struct Door {
  bool locked = true;
};
struct Key {
  Ref opens;
};

int main() {
  World world;
  world.declare<Door, Key>();
  const Result<LoadedScene> scene = load_json(world, R"({"entities": [
    {"name": "room", "prefab": true, "children": [
      {"name": "door", "components": {"Door": {}}},
      {"components": {"Key": {"opens": "door"}}}, // Each copy opens its own door.
    ]},
  ]})");
  if (!scene) {
    std::cerr << scene.error().what() << '\n';
    return 1;
  }
  const auto parts = world.descendants(world.instantiate(scene->named("room")));
  std::cout << save_json(world, parts);
  return world.get<Key>(parts[1]).opens == parts[0] ? 0 : 1;
}
