#pragma once

#include "scene.hpp"

#include <muster/muster.hpp>

// The storage of the shared components in Muster, and the standard entities of a world.

template <>
inline constexpr muster::Traits muster::traits<bench::Burning>{.storage = Storage::bitmap};
template <> inline constexpr muster::Traits muster::traits<bench::B>{.storage = Storage::bitmap};

namespace bench {

/// The same component, kept in the archetype's table.
template <class T> struct InTable : T {
  static constexpr muster::Traits traits{.storage = muster::Storage::table};
};
using TableB = InTable<B>;

inline muster::Entity spawn_standard(muster::World& world, std::size_t number) {
  return world.spawn(position_of(number), velocity_of(number), full_health, identity);
}

inline std::vector<muster::Entity> populate(muster::World& world, std::size_t count) {
  std::vector<muster::Entity> entities(count);
  for (std::size_t number = 0; number < count; ++number) {
    entities[number] = spawn_standard(world, number);
  }
  return entities;
}

template <class... Ts> std::uint64_t hash_all(muster::World& world) {
  std::uint64_t sum = 0;
  (world.query<const Ts>().each([&](const Ts& value) { sum += hash(value); }), ...);
  return sum;
}

} // namespace bench
