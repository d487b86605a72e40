// 100 components and 100 systems, to be compiled and not run.

#include <muster/muster.hpp>

template <int N> struct Part {
  float x, y;
};

template <int N> void add_system(muster::World& world, muster::Pipeline& pipeline) {
  using Next = Part<(N + 1) % 100>;
  world.spawn(Part<N>{}, Next{});
  pipeline.add(std::to_string(N), [](muster::Query<Part<N>, const Next> parts) {
    parts.each([](Part<N>& part, const Next& next) { part.x += next.y; });
  });
}

int main() {
  muster::World world;
  muster::Pipeline pipeline(world);
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (add_system<N>(world, pipeline), ...);
  }(std::make_integer_sequence<int, 100>{});
  pipeline.run(0);
}
