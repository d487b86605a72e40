#include "world/linking.hpp"

#include "storage/rows.hpp"
#include "world/observed.hpp"

#include <muster/world/query_support.hpp>

#include <unordered_set>

namespace muster::detail {

namespace {

/// Searches up from the target and down from the source in turn, and stops when either side is
/// used up. So joining two trees costs as much as the smaller.
class CycleSearch {
public:
  CycleSearch(WorldState& state, const Graph& graph)
      : scratch_(state), graph_(graph),
        fronts_{Front(scratch_.memory()), Front(scratch_.memory())} {}

  bool leads(Entity start, Entity goal) {
    reach(Graph::from, start);
    bool met = reach(Graph::to, goal);
    for (Graph::Side side = Graph::from; !met && !fronts_[side].edges.empty();
         side = opposite(side)) {
      Vector<Graph::Index>& edges = fronts_[side].edges;
      const Graph::Edge& edge = graph_[edges.back()];
      edges.back() = edge.next[side];
      if (edges.back() == 0) {
        edges.pop_back();
      }
      met = reach(side, edge.ends[opposite(side)]);
    }
    return met;
  }

private:
  struct Front {
    explicit Front(std::pmr::memory_resource& memory) : edges(&memory), seen(&memory) {}
    Vector<Graph::Index> edges;
    std::pmr::unordered_set<std::uint32_t> seen;
  };

  static Graph::Side opposite(Graph::Side side) noexcept {
    return side == Graph::from ? Graph::to : Graph::from;
  }

  bool reach(Graph::Side side, Entity entity) {
    const Graph::Index first = graph_.list(entity, side).first;
    if (fronts_[side].seen.insert(entity.index()).second && first != 0) {
      fronts_[side].edges.push_back(first);
    }
    return fronts_[opposite(side)].seen.contains(entity.index());
  }

  Scratch scratch_;
  const Graph& graph_;
  std::array<Front, 2> fronts_;
};

void require_no_cycle(WorldState& state, const Component& type, Entity from, Entity to) {
  const Graph& graph = *type.links;
  const bool in_between =
      graph.list(from, Graph::to).size != 0 && graph.list(to, Graph::from).size != 0;
  if (from == to || (in_between && CycleSearch(state, graph).leads(to, from))) {
    fail(Errc::cycle, {"link", type.info.name, from},
         "a link to " + describe(to) + " would close a cycle, and the type is acyclic");
  }
}

void end_link_value(Component& type, void* value) noexcept {
  if (!type.info.link->data->tag) {
    type.info.link->data->destroy(value);
    type.pool.give_back(value);
  }
}

bool is_mutual(const Component& type, Entity from, Entity to) noexcept {
  return type.info.link->traits.symmetric && from != to;
}

void announce_unlink(WorldState& state, const Component& type, Entity from, Entity to) {
  if (state.hooks.listen_to(type)) {
    state.hooks.note_pair(HookKind::unlink, type, from, to);
    state.hooks.run_due(state.timing.error);
  }
}

// The tag follows the list, so a link that replaces another leaves it alone.
void update_tag(WorldState& state, Component& type, Entity entity) {
  const Row row = state.store.row_of(entity);
  Column& column = row.chunk->masked_column(type);
  const bool linked = type.links->list(entity, Graph::from).size != 0;
  if (column.present.test(row.index) != linked) {
    const Observed edit(state, entity, &type);
    linked ? column.present.set(row.index) : column.forget(row.index);
    edit.end();
  }
}

/// Allocates what update_tag and the hooks will need for a few entities.
void prepare_tags(WorldState& state, Component& type, std::initializer_list<Entity> entities) {
  for (const Entity entity : entities) {
    if (entity) {
      state.store.row_of(entity).chunk->masked_column(type);
    }
  }
  state.hooks.reserve(2 * entities.size());
  state.watches.reserve(entities.size());
}

/// Returns the value, for the caller to end.
void* cut(Component& type, Entity from, Entity to) noexcept {
  Graph& graph = *type.links;
  const Graph::Index edge = graph.find(from, to);
  void* value = graph[edge].data;
  graph.remove(edge);
  if (is_mutual(type, from, to)) {
    graph.remove(graph.find(to, from));
  }
  return value;
}

void announce_cut(WorldState& state, const Component& type, Entity from, Entity to) {
  announce_unlink(state, type, from, to);
  if (is_mutual(type, from, to)) {
    announce_unlink(state, type, to, from);
  }
}

} // namespace

void* make_link_value(Component& type, const Value& value) {
  if (type.info.link->data->tag) {
    return &type; // Any address will do.
  }
  void* slot = type.pool.take();
  OnExit undo([&] { type.pool.give_back(slot); });
  value.construct_at(slot);
  undo.dismiss();
  return slot;
}

void end_links(Component& type, const Graph& graph) noexcept {
  graph.for_each([&](const Graph::Edge& edge) {
    if (!type.info.link->traits.symmetric || edge.ends[Graph::from] <= edge.ends[Graph::to]) {
      end_link_value(type, edge.data);
    }
  });
}

void link(WorldState& state, Component& type, Entity from, Entity to, const Value& value,
          bool overwrite) {
  Graph& graph = *type.links;
  const LinkTraits& traits = type.info.link->traits;
  if (const Graph::Index known = graph.find(from, to); known != 0) {
    if (overwrite && !type.info.link->data->tag) {
      value.assign_to(graph[known].data);
    }
    return;
  }
  if (traits.acyclic) {
    require_no_cycle(state, type, from, to);
  }
  const bool mutual = is_mutual(type, from, to);
  const std::array ends{from, mutual ? to : Entity{}};
  std::array<Entity, 2> replaced;
  for (std::size_t at = 0; at < ends.size() && !traits.many; ++at) {
    replaced[at] = ends[at] ? graph.first_target(ends[at]) : Entity{};
  }
  const std::initializer_list<Entity> touched{
      ends[0], ends[1], traits.symmetric ? replaced[0] : Entity{}, replaced[1]};
  graph.reserve(from, to);
  prepare_tags(state, type, touched);
  void* data = make_link_value(type, value);
  OnExit undo([&] { end_link_value(type, data); });
  for (std::size_t at = 0; at < ends.size(); ++at) {
    if (replaced[at]) {
      announce_cut(state, type, ends[at], replaced[at]);
    }
  }
  prepare_tags(state, type, touched); // A hook may have subscribed.
  undo.dismiss();

  std::array<void*, 2> old_values{};
  for (std::size_t at = 0; at < ends.size(); ++at) {
    old_values[at] = replaced[at] ? cut(type, ends[at], replaced[at]) : nullptr;
  }
  graph.add(from, to, data);
  state.hooks.note_pair(HookKind::link, type, from, to);
  if (mutual) {
    graph.add(to, from, data);
    state.hooks.note_pair(HookKind::link, type, to, from);
  }
  for (const Entity entity : touched) {
    if (entity) {
      update_tag(state, type, entity);
    }
  }
  for (void* old : old_values) {
    if (old != nullptr) {
      end_link_value(type, old);
    }
  }
}

void unlink(WorldState& state, Component& type, Entity from, Entity to) {
  if (type.links->find(from, to) == 0) {
    return;
  }
  announce_cut(state, type, from, to);
  const Entity partner = is_mutual(type, from, to) ? to : Entity{};
  prepare_tags(state, type, {from, partner});
  void* value = cut(type, from, to);
  update_tag(state, type, from);
  if (partner) {
    update_tag(state, type, partner);
  }
  end_link_value(type, value);
}

void unlink_all(WorldState& state, Component& type, Entity entity, Graph::Side side) {
  const Graph& graph = *type.links;
  while (const Graph::Index edge = graph.list(entity, side).first) {
    unlink(state, type, graph[edge].ends[Graph::from], graph[edge].ends[Graph::to]);
  }
}

void announce_unlinks(WorldState& state, Entity from) {
  for (const Component* type : state.store.link_types()) {
    if (state.hooks.listen_to(*type)) {
      type->links->for_each(from, Graph::from, [&](const Graph::Edge& edge) {
        state.hooks.note_pair(HookKind::unlink, *type, from, edge.ends[Graph::to]);
      });
    }
  }
  state.hooks.run_due(state.timing.error);
}

void drop_links_from(WorldState& state, Entity from) noexcept {
  for_each_link_type(state.store, [&](Component& type) {
    while (const Entity to = type.links->first_target(from)) {
      end_link_value(type, cut(type, from, to));
    }
  });
}

void drop_all_links(WorldState& state) noexcept {
  for_each_link_type(state.store, [&](Component& type) {
    type.links->for_each([&](const Graph::Edge& edge) {
      end_link_value(type, cut(type, edge.ends[Graph::from], edge.ends[Graph::to]));
    });
  });
}

} // namespace muster::detail
