#pragma once

#include "scene.hpp"

#include <entt/entity/registry.hpp>

#include <algorithm>

// EnTT's ways to loop, and a registry of standard entities whose storages are looked up once.

namespace bench {

template <class T> using StorageOf = entt::storage_for_t<T>;

enum class Way : std::uint8_t { view, group, pages };

/// Loops over the raw pages of an owning group, or of a view of one type. That is EnTT's fastest
/// loop, and it works because the matches come first in each storage, in the same order.
template <class Range, class... Ts> struct RawPages {
  template <class F> void each(F f) const {
    constexpr std::size_t page_size = ENTT_PACKED_PAGE;
    const std::size_t size = range.size();
    for (std::size_t first = 0; first < size; first += page_size) {
      each_row(f, std::min(page_size, size - first),
               range.template storage<Ts>()->raw()[first / page_size]...);
    }
  }
  template <class F> static void each_row(F f, std::size_t count, Ts*... page) {
    for (std::size_t row = 0; row < count; ++row) {
      f(page[row]...);
    }
  }

  Range range;
};

template <Way How, class... Ts, class... Excluded>
auto select(entt::registry& registry, entt::exclude_t<Excluded...> excluded = entt::exclude_t{}) {
  if constexpr (How == Way::pages) {
    auto range = select<Way::group, Ts...>(registry, excluded);
    return RawPages<decltype(range), Ts...>{range};
  } else if constexpr (How == Way::group && sizeof...(Ts) > 1) {
    return registry.group<Ts...>(entt::get<>, excluded);
  } else {
    return registry.view<Ts...>(excluded);
  }
}
template <Way How, class... Ts>
using Selected = decltype(select<How, Ts...>(std::declval<entt::registry&>()));

template <Way How> auto select_unfrozen(entt::registry& registry) {
  return select<How, Position, Velocity>(registry, entt::exclude<Frozen>);
}
template <Way How> using Unfrozen = decltype(select_unfrozen<How>(std::declval<entt::registry&>()));

/// Removes the component from each picked entity that has it, and gives it to the others.
void toggle(const std::vector<entt::entity>& handles, const std::vector<std::uint32_t>& picks,
            auto& storage, auto... value) {
  for (const std::uint32_t number : picks) {
    const entt::entity target = handles[number];
    if (!storage.remove(target)) {
      storage.emplace(target, value...);
    }
  }
}

template <class... Ts> std::uint64_t hash_all(entt::registry& registry) {
  std::uint64_t sum = 0;
  (registry.view<Ts>().each([&](const Ts& value) { sum += hash(value); }), ...);
  return sum;
}

struct EnttScene {
  entt::entity spawn(Position position, Velocity velocity) {
    const entt::entity made = entities.generate();
    positions.emplace(made, position);
    velocities.emplace(made, velocity);
    healths.emplace(made, full_health);
    transforms.emplace(made, identity);
    return made;
  }
  std::vector<entt::entity> populate(std::size_t count) {
    std::vector<entt::entity> made(count);
    for (std::size_t number = 0; number < count; ++number) {
      made[number] = spawn(position_of(number), velocity_of(number));
    }
    return made;
  }
  std::vector<entt::entity> populate_shuffled(std::size_t count) {
    const std::vector<entt::entity> made = populate(count);
    std::vector<entt::entity> order;
    order.reserve(count);
    for (const std::uint32_t number : shuffled(count, count)) {
      order.push_back(made[number]);
    }
    return order;
  }

  entt::registry registry;
  StorageOf<entt::entity>& entities = registry.storage<entt::entity>();
  StorageOf<Position>& positions = registry.storage<Position>();
  StorageOf<Velocity>& velocities = registry.storage<Velocity>();
  StorageOf<Health>& healths = registry.storage<Health>();
  StorageOf<Transform>& transforms = registry.storage<Transform>();
};

} // namespace bench
