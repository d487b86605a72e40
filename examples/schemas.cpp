// Reflection, one array for each field, and field types that keep a component plain.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Body {
  static constexpr Traits traits{.layout = Layout::fields};
  float mass = 1;
  NamedVector<float, "x", "y"> place;
  BoundedString<15> name;
};

int main() {
  for (const SchemaField& field : schema_of<Body>().fields) {
    std::cout << field.name << " at byte " << field.offset << '\n';
  }

  World world;
  world.spawn_many(10, Body{2, {3, 4}, "crate"});
  float total = 0;
  world.query<const Body>().each_chunk([&](auto chunk) {
    for (const float mass : chunk.template field<&Body::mass>()) {
      total += mass;
    }
  });
  return total == 20 ? 0 : 1;
}
