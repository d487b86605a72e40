#include <entt/entity/registry.hpp>

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};

int main() {
  entt::registry registry;
  const entt::entity entity = registry.create();
  registry.emplace<Position>(entity);
  registry.emplace<Velocity>(entity, 1.0F, 2.0F);
  registry.view<Position, const Velocity>().each([](Position& position, const Velocity& velocity) {
    position.x += velocity.x;
    position.y += velocity.y;
  });
  return registry.get<Position>(entity).y == 2 ? 0 : 1;
}
