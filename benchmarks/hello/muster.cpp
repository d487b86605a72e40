#include <muster/muster.hpp>

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};

int main() {
  muster::World world;
  const muster::Entity entity = world.spawn(Position{}, Velocity{1, 2});
  world.query<Position, const Velocity>().each([](Position& position, const Velocity& velocity) {
    position.x += velocity.x;
    position.y += velocity.y;
  });
  return world.get<Position>(entity).y == 2 ? 0 : 1;
}
