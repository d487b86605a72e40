// A save from before a patch opens after it, and a far region is streamed out and back.

#include <muster/snapshot.hpp>

#include <iostream>

using namespace muster;

struct OldHealth {
  static constexpr Traits traits{.name = "Health"};
  std::int16_t hp;
};
struct Health {
  static constexpr Traits traits{.name = "Health"};
  std::int64_t points = 0;
  float regeneration = 0.5F;
};
template <> struct muster::Saving<Health> {
  static constexpr FormerName renamed[] = {{"hp", "points"}};
};

int main() {
  World before;
  before.declare<OldHealth>();
  const Entity hero = before.spawn(OldHealth{70});
  const std::vector<Entity> region = before.spawn_many(50, OldHealth{5});
  const std::vector<std::byte> bytes = save(before, {.compression = 3});

  World world;
  world.declare<Health>();
  if (const Result<EntityMap> loaded = load(world, bytes); !loaded) {
    std::cerr << loaded.error().what() << '\n';
    return 1;
  }

  const std::vector<std::byte> parked = save(world, region);
  unload(world, region);
  std::cout << world.size() << " entity is in memory, with " << world.get<Health>(hero).points
            << " points\n";
  return load(world, parked) && world.get<Health>(region[7]).points == 5 ? 0 : 1;
}
