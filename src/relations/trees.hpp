#pragma once

#include "storage/store.hpp"

namespace muster::detail {

/// The links of ChildOf, or null if the world has never used it.
inline const Graph* find_tree(const Directory& directory) {
  const Component* child_of = directory.find(component_info<Linked<ChildOf>>);
  return child_of != nullptr ? child_of->links.get() : nullptr;
}

/// Calls `visit(Entity)` for each descendant of a live entity: depth first, each before its
/// children, and siblings in the order of linking. It needs no stack.
template <class Visit>
void for_each_descendant(const Directory& directory, Entity root, Visit visit) {
  const Graph* tree = find_tree(directory);
  Graph::Index edge = tree != nullptr ? tree->first(root, Graph::to) : 0;
  while (edge != 0) {
    const Entity child = (*tree)[edge].ends[Graph::from];
    visit(child);
    Graph::Index next = tree->first(child, Graph::to);
    while (next == 0 && edge != 0) {
      const Entity parent = (*tree)[edge].ends[Graph::to];
      next = tree->next(edge, Graph::to);
      edge = parent != root ? tree->first(parent, Graph::from) : 0;
    }
    edge = next;
  }
}

} // namespace muster::detail
