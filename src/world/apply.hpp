#pragma once

#include "world/command.hpp"
#include "world/state.hpp"

// Carries out commands and runs their hooks. Every route to a change ends here, apart from the
// short cuts for types without hooks. Each function needs an open scope.

namespace muster::detail {

/// Does nothing if the entity is dead. If it fails, the entity is as before, and one that it was
/// to make is dead.
void apply(WorldState& state, const Command& command);

// Edits of a placed entity that ask no rule, and leave their hooks due.
void put(WorldState& state, Entity entity, Component& component, const Value& value,
         bool overwrite);
/// With null, of the whole entity. Error: missing_component.
void switch_to(WorldState& state, Entity entity, const Component* component, bool on);

/// For a command that has a match. An entity on which it fails is skipped.
void apply_to_matches(WorldState& state, const Command& command);

} // namespace muster::detail
