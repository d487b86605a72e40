// Terms, the kinds of loop, and a batch edit.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Health {
  int points;
};
struct Armour {
  int points;
};
struct Dead {};

int main() {
  World world;
  world.spawn(Health{9}, Armour{4});
  world.spawn(Health{7});
  world.spawn(Health{1}, Dead{});

  const auto living = world.query<Health, Optional<const Armour>, Without<Dead>>();
  living.each([](Health& health, const Armour* armour) {
    health.points -= 5 - (armour != nullptr ? armour->points : 0);
  });

  int total = 0;
  living.each_chunk([&](auto chunk) {
    for (const Health& health : chunk.template column<const Health>()) {
      total += health.points;
    }
  });

  world.query<const Health>().each_sorted([](const Health& health) { return -health.points; },
                                          [](Entity entity, const Health& health) {
                                            std::cout << entity.index() << " has " << health.points
                                                      << '\n';
                                          });

  for (auto [entity, health, armour] : living) {
    if (health.points < 3) {
      world.add<Dead>(entity); // Queued until the loop ends.
      break;
    }
  }
  world.query<With<Dead>>().destroy_all();
  return total == 10 && world.size() == 1 ? 0 : 1;
}
