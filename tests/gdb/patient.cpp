#include <muster/muster.hpp>

#include <csignal>

struct Health {
  int points;
};
struct Aim {
  static constexpr muster::Traits traits{.storage = muster::Storage::sparse};
  muster::Ref target;
};

int main() {
  muster::World world;
  world.declare<Aim>();
  const muster::Entity dead = world.spawn(Health{1});
  const muster::Entity hero = world.spawn(Health{42}, Aim{dead});
  world.destroy(dead);
  return std::raise(SIGTRAP) + world.get<Health>(hero).points;
}
