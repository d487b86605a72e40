// A door that opens over several frames when a bell rings: events, tasks and a system's life.

#include <muster/muster.hpp>

#include <cstdlib>
#include <iostream>

using namespace muster;

namespace {

struct Door {
  int open_percent = 0;
};
struct Ring {
  Entity door;
};

TaskOf<int> slide(Query<Door> doors, Entity door, int step) {
  int steps = 0;
  for (; steps < 100 / std::abs(step); ++steps) {
    doors.get_mut<Door>(door).open_percent += step;
    co_await frames(1);
  }
  co_return steps;
}

// Arguments are taken by value, as a task outlives the call that starts it.
Task open_for_a_while(Query<Door> doors, Entity door) {
  const int steps = co_await slide(doors, door, 25);
  std::cout << "open after " << steps << " frames\n";
  co_await seconds(0.5);
  co_await slide(doors, door, -50);
  std::cout << "shut\n";
}

struct Porter {
  static void initialize() { std::cout << "the porter is in\n"; }
  static void execute(Reader<Ring> rings, Query<Door> doors, Tasks tasks) {
    for (const Ring& ring : rings.read()) {
      // The task is cancelled if its door goes, so it never has to check.
      tasks.start(open_for_a_while(doors, ring.door)).scope<Door>(ring.door);
    }
  }
  static void finalize() { std::cout << "the porter has left\n"; }
};

} // namespace

int main() {
  World world;
  const Entity front = world.spawn(Door{});
  const Entity back = world.spawn(Door{});
  Pipeline update{world, {.fixed_step = 0.1}};
  update.add("porter", Porter{});

  world.emit(Ring{front});
  world.emit(Ring{back});
  update.run(0.2F);
  world.destroy(back);
  update.run(0.4F);
  const bool opened = world.get<Door>(front).open_percent == 100;
  update.run(0.8F);
  return opened && world.get<Door>(front).open_percent == 0 ? 0 : 1;
}
