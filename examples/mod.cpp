// A mod defines a component at run time, and a system that uses it beside one of the game's.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Health {
  int points = 10;
};

// It knows the game's types by name only.
void load_mod(World& world, Pipeline& update) {
  const RuntimeType poison =
      RuntimeType::define({.name = "Poison"}, {{"damage", 3}, {"source", std::string("snake")}});
  const RuntimeType health = world.type("Health");
  world.declare(poison);
  update.add("poison",
             [damage = poison.field<int>("damage"),
              points = health.field<int>("points")](const RuntimeQuery& victims) {
               victims.each([&](Entity victim) {
                 victims.get_mut(victim, points) -= victims.get(victim, damage);
               });
             },
             {.queries = {QuerySpec().with(poison).write(health)}});
}

int main() {
  World world;
  world.declare<Health>();
  Pipeline update{world};
  load_mod(world, update);

  const Entity hero = world.spawn(Health{});
  world.set(hero, RuntimeValue(world.type("Poison")).set("damage", 4));
  update.run(0);
  std::cout << "bitten by a " << world.get(hero, world.type("Poison")).get<std::string>("source")
            << '\n';
  return world.get<Health>(hero).points == 6 ? 0 : 1;
}
