#pragma once

#include "world/state.hpp"

// Each function needs an open scope.

namespace muster::detail {

enum class Retained : std::uint8_t { stay, go };

bool has_no_observer(const WorldState& state, const Chunk& chunk) noexcept;
/// Whether destroying an entity of the chunk concerns nothing but storage.
MUSTER_INLINE bool goes_unnoticed(const WorldState& state, const Chunk& chunk) noexcept {
  return !state.store.observed() || has_no_observer(state, chunk);
}

/// Destroys a live entity, after those that its links take along. With Retained::go it also takes a
/// remnant. If it fails, what it has not reached is as before.
void destroy_entity(WorldState& state, Entity entity, Retained retained);

/// Like destroy_entity, for a placed one alone, whose slot and referrers stay.
void unload_entity(WorldState& state, Entity entity);

/// Takes back an entity that a failed call has made, and the hooks that were due.
void unmake(WorldState& state, Entity entity) noexcept;

/// Removes a component that a live entity or a remnant has, without asking the rules.
void remove_component(WorldState& state, Entity entity, Component& component);

/// The steps of that: all that can fail, along with the on_remove hooks, and then the edit itself.
void prepare_removal(WorldState& state, Entity entity, Component& component);
void erase_prepared(WorldState& state, Entity entity, Component& component);

} // namespace muster::detail
