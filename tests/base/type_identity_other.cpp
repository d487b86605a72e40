#include "support.hpp"

namespace test {
namespace {

// The same name and layout as the type in type_identity_test.cpp.
struct Private {
  int value;
};

} // namespace

void set_other_private(World& world, Entity entity, int value) {
  world.set(entity, Private{value});
  world.set_resource(Private{value});
}
int get_other_private(World& world, Entity entity) {
  return world.get<Private>(entity).value + world.resource<Private>().value;
}

} // namespace test
