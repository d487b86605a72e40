#pragma once

// The steps by which a world lets go of a module, in their order. No scope may be open.

#include "world/state.hpp"

#include <vector>

namespace muster::detail {

/// Passes what other modules share with those that leave on to the others.
/// Error: bad_argument, if a system that stays needs something that leaves.
void prepare_unload(WorldState& state, const ModuleUnload& unloading);

/// The components that no module which stays has met.
std::vector<Component*> orphans_of(const WorldState& state, const ModuleUnload& unloading);

/// Finalises and removes the systems, and cancels the hooks.
void end_code(WorldState& state, const ModuleUnload& unloading);

/// Ends the values of the orphans without hooks, the resources and the unread events, and forgets
/// the types. The caller keeps the definitions among them alive until it returns.
void forget_types(WorldState& state, const ModuleUnload& unloading);

} // namespace muster::detail
