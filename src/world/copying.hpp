#pragma once

#include "world/state.hpp"

// Each function needs an open scope. If one fails, the entities that it was to make are dead.

namespace muster::detail {

/// Error: not_copyable, for a component or a link's value.
void require_clonable(const WorldState& state, Entity original, const char* call);

/// Gives a reserved entity the components and links of a placed one.
void place_clone(WorldState& state, Entity entity, Entity original);
/// The same for an entity that has its row already, as far as the links go.
void clone_links(WorldState& state, Entity entity, Entity original);

/// Copies a placed entity and its descendants, without the Prefab tag. `entity`, which is reserved,
/// becomes the root.
void place_instance(WorldState& state, Entity entity, Entity prefab);

} // namespace muster::detail
