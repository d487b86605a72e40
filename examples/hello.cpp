// The smallest useful program: two components and a system that moves them.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};
struct Frozen {};

int main() {
  World world;
  const Entity ship = world.spawn(Position{}, Velocity{1, 2});

  Pipeline update{world};
  update.add("move", [](Query<Position, const Velocity, Without<Frozen>> movers, Time time) {
    movers.each([dt = time.delta](Position& p, const Velocity& v) {
      p.x += v.x * dt;
      p.y += v.y * dt;
    });
  });

  update.run(0.5F);
  world.add<Frozen>(ship);
  update.run(0.5F);

  const Position& position = world.get<Position>(ship);
  std::cout << "the ship froze at " << position.x << ", " << position.y << '\n';
  return position.y == 1 ? 0 : 1;
}
