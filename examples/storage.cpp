// The three storages. They change what an edit or a loop costs, and no behaviour.

#include <muster/muster.hpp>

#include <iostream>
#include <vector>

using namespace muster;

struct Health { // In a table: always there, and read by loops.
  int points;
};
struct Poisoned { // Comes and goes as a bit flip.
  static constexpr Traits traits{.storage = Storage::bitmap};
  int damage;
};
struct Route { // At a fixed address, and recycled with its buffer.
  static constexpr Traits traits{.storage = Storage::sparse};
  void reset() { steps.clear(); }
  std::vector<int> steps;
};

int main() {
  World world;
  const std::vector<Entity> units = world.spawn_many(100, Health{10});
  world.set(units[3], Poisoned{4});
  world.set(units[4], Poisoned{4});
  world.enable<Poisoned>(units[4], false);
  world.query<Health, const Poisoned>().each(
      [](Health& health, const Poisoned& poison) { health.points -= poison.damage; });

  world.add<Route>(units[0]);
  world.get_mut<Route>(units[0]).steps.resize(500);
  world.remove<Route>(units[0]);
  world.add<Route>(units[1]);
  const std::size_t room = world.get<Route>(units[1]).steps.capacity();

  std::cout << "a new route has room for " << room << " steps\n";
  return room >= 500 && world.get<Health>(units[3]).points == 6 &&
                 world.get<Health>(units[4]).points == 10
             ? 0
             : 1;
}
