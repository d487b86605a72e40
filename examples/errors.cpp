// A stale handle is harmless, and misuse says what went wrong.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Health {
  int points;
};

int main() {
  World world;
  const Entity old = world.spawn(Health{1});
  world.destroy(old);
  const Entity heir = world.spawn(Health{100}); // It has the same slot.
  world.destroy(old);
  if (world.has<Health>(old) || world.try_get<Health>(old) != nullptr || !world.alive(heir)) {
    return 1;
  }
  try {
    world.get_mut<Health>(old).points = 0;
  } catch (const Error& error) {
    std::cout << error.what() << '\n';
  }
  return world.get<Health>(heir).points == 100 ? 0 : 1;
}
