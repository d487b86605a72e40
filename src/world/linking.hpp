#pragma once

#include "world/state.hpp"

// Makes and breaks links. `type` is the tag of a link type. Each function needs an open scope.

namespace muster::detail {

/// Both entities must be placed. Without `overwrite`, a link that exists keeps its value.
/// Error: cycle.
void link(WorldState& state, Component& type, Entity from, Entity to, const Value& value,
          bool overwrite);
void unlink(WorldState& state, Component& type, Entity from, Entity to);
/// Breaks the links that have the entity at that end.
void unlink_all(WorldState& state, Component& type, Entity entity, Graph::Side side);

/// Runs the on_unlink hooks of the links from an entity that is about to be destroyed.
void announce_unlinks(WorldState& state, Entity from);
/// Then takes them away, and leaves the entity's tags to end with its row.
void drop_links_from(WorldState& state, Entity from) noexcept;

// For a graph that is not, or no longer, that of the type.
void* make_link_value(Component& type, const Value& value);
void end_links(Component& type, const Graph& graph) noexcept;

/// Ends every link, without hooks and without touching the tags.
void drop_all_links(WorldState& state) noexcept;

} // namespace muster::detail
