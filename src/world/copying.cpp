#include "world/copying.hpp"

#include "schema/handle_fields.hpp"
#include "world/destruction.hpp"
#include "world/linking.hpp"
#include "world/observed.hpp"

#include <muster/world/links.hpp>
#include <muster/world/query_support.hpp>

namespace muster::detail {

namespace {

// A copy of such a link would take the original's partner away.
bool is_exclusive_pair(const Component& component) {
  const LinkInfo* link = component.info.link;
  return link != nullptr && link->traits.symmetric && !link->traits.many;
}

bool is_child_of(const Component& component) noexcept {
  return component.info.link != nullptr && component.info.name == component_id<ChildOf>.name;
}

bool goes_with_copy(const Component& component) { return !is_exclusive_pair(component); }
bool goes_with_root(const Component& component) {
  return goes_with_copy(component) && !is_child_of(component);
}

void note_cloned(WorldState& state, Entity copy, Entity original) {
  if (state.hooks.active()) {
    for_each_value(state.store.row_of(copy), [&](const Column& column) {
      state.hooks.note_pair(HookKind::clone, *column.component, copy, original);
    });
  }
}

/// `map(type, target)` gives the copy's target, or null for no link.
template <class Map> void copy_links(WorldState& state, Entity copy, Entity original, Map map) {
  for_each_link_type(state.store, [&](Component& type) {
    const Graph& graph = *type.links;
    // By count: a symmetric link to the original itself makes its list grow.
    Graph::Index edge = graph.list(original, Graph::from).first;
    for (std::uint32_t left = graph.list(original, Graph::from).size; left > 0;
         --left, edge = graph[edge].next[Graph::from]) {
      if (const Entity target = map(type, graph[edge].ends[Graph::to])) {
        link(state, type, copy, target, {type.info.link->data->copy, graph[edge].data}, false);
      }
    }
  });
}

/// The members of a prefab, parents first, and their copies.
class Instance {
public:
  Instance(WorldState& state, Entity prefab)
      : state_(state), scratch_(state), members_(&scratch_.memory()),
        by_original_(&scratch_.memory()) {
    members_.push_back({prefab, {}});
    for (const Entity below : descendants_of(state, prefab)) {
      members_.push_back({below, {}});
    }
  }

  void make(Entity root) {
    Component& tag = state_.store.component(component_info<Prefab>);
    for (const Member& member : members_) {
      require_clonable(state_, member.original, "instantiate");
      state_.rules.check_copy(member.original, tag);
    }
    state_.directory.entities.reserve(members_.size() - 1);
    by_original_.reserve(members_.size());
    for (Member& member : members_) {
      member.copy = &member == members_.data() ? root : state_.directory.entities.issue();
      by_original_.push_back(member);
    }
    OnExit undo([&] {
      std::for_each(members_.rbegin(), members_.rend(),
                    [&](const Member& member) { unmake(state_, member.copy); });
    });
    std::ranges::sort(by_original_, {}, &Member::original);
    for (const Member& member : members_) {
      place_member(member, tag);
    }
    for (const Member& member : members_) {
      link_member(member);
      note_cloned(state_, member.copy, member.original);
    }
    undo.dismiss();
  }

private:
  struct Member {
    Entity original;
    Entity copy;
  };

  [[nodiscard]] Entity mapped(Entity entity) const noexcept {
    const auto found = std::ranges::lower_bound(by_original_, entity, {}, &Member::original);
    return found != by_original_.end() && found->original == entity ? found->copy : entity;
  }

  void remap(const Component& component, void* value) const {
    if (component.schema != nullptr) {
      remap_handles(*component.schema, value, [this](Entity entity) { return mapped(entity); });
    }
  }

  void place_member(const Member& member, Component& tag) {
    Store& store = state_.store;
    const Row from = store.row_of(member.original);
    Archetype& own = *from.chunk->archetype;
    place_observed(state_, member.copy, [&] {
      place_copy(store, member.copy, from, own.has(tag) ? store.neighbour(own, tag) : own,
                 &member == members_.data() ? goes_with_root : goes_with_copy);
    });
    const Row row = store.row_of(member.copy);
    for_each_value(row, [&](const Column& column) {
      if (column.component->info.link == nullptr) {
        const WholeValue value(column, row.index);
        remap(*column.component, value.get());
        value.store();
      }
    });
  }

  void link_member(const Member& member) {
    copy_links(state_, member.copy, member.original, [&](const Component& type, Entity target) {
      const bool inner = mapped(target) != target;
      return inner || !(is_exclusive_pair(type) || is_child_of(type)) ? mapped(target) : Entity{};
    });
    for (const Component* type : state_.store.link_types()) {
      type->links->for_each(member.copy, Graph::from,
                            [&](const Graph::Edge& edge) { remap(*type, edge.data); });
    }
  }

  WorldState& state_;
  Scratch scratch_;
  Vector<Member> members_;
  Vector<Member> by_original_;
};

} // namespace

void require_clonable(const WorldState& state, Entity original, const char* call) {
  for_each_value(state.store.row_of(original), [&](const Column& column) {
    const ComponentInfo& info = column.component->info;
    if (info.value_type().copy == nullptr) {
      fail(Errc::not_copyable, {call, {}, original},
           "its " + std::string(info.name) + " cannot be copied");
    }
  });
}

void clone_links(WorldState& state, Entity entity, Entity original) {
  copy_links(state, entity, original, [](const Component& type, Entity target) {
    return goes_with_copy(type) ? target : Entity{};
  });
  note_cloned(state, entity, original);
}

void place_clone(WorldState& state, Entity entity, Entity original) {
  require_clonable(state, original, "clone");
  const Row from = state.store.row_of(original);
  place_observed(state, entity, [&] {
    place_copy(state.store, entity, from, *from.chunk->archetype, goes_with_copy);
  });
  OnExit undo([&] { unmake(state, entity); });
  clone_links(state, entity, original);
  undo.dismiss();
}

void place_instance(WorldState& state, Entity entity, Entity prefab) {
  Instance(state, prefab).make(entity);
}

} // namespace muster::detail
