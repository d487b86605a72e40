#include <muster/muster.hpp>

#include <cstdio>
#include <cstdlib>

struct Count {
  int value;
};

// Prints the error of a misuse, with or without exceptions.
int main() {
  muster::World world;
  const muster::Entity entity = world.spawn(Count{20});
  world.query<Count>().each([](Count& count) { count.value += 22; });
  std::printf("%d\n", world.get<Count>(entity).value);

  muster::set_error_handler([](const muster::Error& error) {
    std::printf("%s\n", error.what());
    std::fflush(stdout);
  });
  world.destroy(entity);
  return world.get<Count>(entity).value;
}
