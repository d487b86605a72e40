// Hooks keep an outside index in step with the world, by whatever route a value comes or goes.

#include <muster/muster.hpp>

#include <iostream>
#include <map>
#include <string>

using namespace muster;

struct Name {
  std::string text;
};
struct Health {
  int points;
};

int main() {
  std::map<std::string, Entity> by_name;
  World world;
  world.on_add<Name>([&](Entity entity, const Name& name) { by_name[name.text] = entity; });
  world.on_remove<Name>([&](Entity /*entity*/, const Name& name) { by_name.erase(name.text); });

  world.spawn(Name{"knight"}, Health{10});
  world.spawn(Name{"goblin"}, Health{0});

  // Both calls are queued, and applied in this order when the loop ends.
  world.query<const Name, const Health>().each(
      [&](Entity entity, const Name& name, const Health& health) {
        if (health.points <= 0) {
          world.spawn(Name{"ghost of the " + name.text});
          world.destroy(entity);
        }
      });

  for (const auto& [name, entity] : by_name) {
    std::cout << name << " is entity " << entity.index() << '\n';
  }
  return by_name.contains("ghost of the goblin") && !by_name.contains("goblin") ? 0 : 1;
}
