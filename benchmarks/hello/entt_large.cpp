// 100 components and 100 systems, to be compiled and not run.

#include <entt/entity/registry.hpp>

#include <functional>
#include <vector>

template <int N> struct Part {
  float x, y;
};

template <int N>
void add_system(entt::registry& registry, std::vector<std::function<void()>>& systems) {
  using Next = Part<(N + 1) % 100>;
  const entt::entity made = registry.create();
  registry.emplace<Part<N>>(made);
  registry.emplace<Next>(made);
  systems.emplace_back([parts = registry.view<Part<N>, const Next>()] {
    parts.each([](Part<N>& part, const Next& next) { part.x += next.y; });
  });
}

int main() {
  entt::registry registry;
  std::vector<std::function<void()>> systems;
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (add_system<N>(registry, systems), ...);
  }(std::make_integer_sequence<int, 100>{});
  for (const auto& system : systems) {
    system();
  }
}
