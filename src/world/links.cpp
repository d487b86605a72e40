#include <muster/world/links.hpp>

#include "world/linking.hpp"
#include "world/range_builder.hpp"

namespace muster::detail {

namespace {

/// Null unless the entity is alive, and so owns its slot's lists.
const Graph* graph_at(const WorldCore& core, const ComponentInfo& type, Entity entity) {
  const Component* component = core.directory.find(type);
  return component != nullptr && core.directory.entities.locate(entity).alive()
             ? component->links.get()
             : nullptr;
}

EntityRange far_ends(WorldState& state, const ComponentInfo& type, Entity entity,
                     Graph::Side side) {
  EntityRange range;
  if (const Graph* graph = graph_at(state, type, entity)) {
    graph->for_each(entity, side, [&](const Graph::Edge& edge) {
      RangeBuilder(state, range).push(edge.ends[side == Graph::from ? Graph::to : Graph::from]);
    });
  }
  return range;
}

} // namespace

Entity link_target(WorldCore& core, const ComponentInfo& type, Entity from) {
  const Graph* graph = graph_at(state_of(core, "target"), type, from);
  return graph != nullptr ? graph->first_target(from) : Entity{};
}

EntityRange link_targets(WorldCore& core, const ComponentInfo& type, Entity from) {
  return far_ends(state_of(core, "targets"), type, from, Graph::from);
}

EntityRange link_sources(WorldCore& core, const ComponentInfo& type, Entity to) {
  return far_ends(state_of(core, "sources"), type, to, Graph::to);
}

bool has_link(const WorldCore& core, const ComponentInfo& type, Entity from, Entity to) {
  const Graph* graph = graph_at(core, type, from);
  return graph != nullptr && graph->find(from, to) != 0;
}

void* link_value(WorldCore& core, const ComponentInfo& type, Entity from, Entity to,
                 const char* call) {
  const Graph* graph = graph_at(state_of(core, call), type, from);
  const Graph::Index edge = graph != nullptr ? graph->find(from, to) : 0;
  if (edge == 0) {
    if (!core.directory.entities.locate(from).alive()) {
      fail_dead({call, type.name, from});
    }
    fail(Errc::missing_component, {call, type.name, from},
         "it has no such link to " + describe(to));
  }
  return (*graph)[edge].data;
}

EntityRange ancestors_of(WorldCore& core, Entity entity) {
  WorldState& state = state_of(core, "ancestors");
  EntityRange range;
  if (const Graph* tree = graph_at(state, link_tag<ChildOf>, entity)) {
    for (Entity above = tree->first_target(entity); above; above = tree->first_target(above)) {
      RangeBuilder(state, range).push(above);
    }
  }
  return range;
}

EntityRange descendants_of(WorldCore& core, Entity entity) {
  WorldState& state = state_of(core, "descendants");
  EntityRange range;
  const Graph* tree = graph_at(state, link_tag<ChildOf>, entity);
  Graph::Index edge = tree != nullptr ? tree->list(entity, Graph::to).first : 0;
  while (edge != 0) {
    const Entity child = (*tree)[edge].ends[Graph::from];
    RangeBuilder(state, range).push(child);
    Graph::Index next = tree->list(child, Graph::to).first;
    while (next == 0 && edge != 0) {
      const Entity parent = (*tree)[edge].ends[Graph::to];
      next = (*tree)[edge].next[Graph::to];
      edge = parent != entity ? tree->list(parent, Graph::from).first : 0;
    }
    edge = next;
  }
  return range;
}

} // namespace muster::detail
