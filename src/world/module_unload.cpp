#include "world/module_unload.hpp"

#include "storage/recycling.hpp"
#include "storage/rows.hpp"
#include "world/destruction.hpp"
#include "world/linking.hpp"
#include "world/maintenance.hpp"

namespace muster::detail {

namespace {

// In row order, which the entities then keep in the archetype that they move to.
std::vector<Entity> holders_of(const Store& store, const Component& component) {
  std::vector<Entity> holders;
  for_each_entity_backwards(store, [&](Entity entity) {
    if (store.directory().find(component, entity) != nullptr) {
      holders.push_back(entity);
    }
  });
  std::ranges::reverse(holders);
  return holders;
}

void end_values(WorldState& state, Component& component) {
  for (const Entity holder : holders_of(state.store, component)) {
    component.links ? unlink_all(state, component, holder, Graph::from)
                    : remove_component(state, holder, component);
  }
  drain_pool(component, 0);
  component.stock.kept_size = 0;
  component.stock.source = nullptr;
}

// Another module's declaration takes the place of one that leaves.
void redeclare(WorldState& state, const ModuleUnload& unloading,
               Vector<RuntimeType>& list) noexcept {
  const auto component_of = [&](const RuntimeType& type) {
    return state.directory.known(*TypeAccess::info(type).component);
  };
  for (RuntimeType& type : list) {
    if (!leaves(type, unloading)) {
      continue;
    }
    Component& component = *component_of(type);
    const Vector<RuntimeType>& twins = state.declarations.twins;
    const auto heir = std::ranges::find_if(twins, [&](const RuntimeType& twin) {
      return !leaves(twin, unloading) && component_of(twin) == &component;
    });
    type = heir != twins.end() ? *heir : RuntimeType();
    component.declared = type ? &TypeAccess::info(type) : nullptr;
    component.schema = type ? &type.schema() : nullptr;
    if (!type) {
      component.unknown = false;
      state.refs.unfollow(component);
    }
  }
  std::erase(list, RuntimeType());
}

} // namespace

void prepare_unload(WorldState& state, const ModuleUnload& unloading) {
  for (const ComponentInfo* built_in :
       {&component_info<Linked<ChildOf>>, &component_info<Prefab>}) {
    if (state.directory.find(*built_in) != nullptr) {
      state.store.component(*built_in);
    }
  }
  for (const Vector<RuntimeType>* list : {&state.declarations.types, &state.declarations.twins}) {
    for (const RuntimeType& type : *list) {
      if (!leaves(type, unloading)) {
        state.resources.inherit(*TypeAccess::info(type).resource, unloading);
      }
    }
  }
  for (const Box<Attachment>& attachment : state.attachments) {
    attachment->require_independent(unloading);
  }
}

std::vector<Component*> orphans_of(const WorldState& state, const ModuleUnload& unloading) {
  std::vector<Component*> orphans;
  for (const Box<Component>& component : state.store.components()) {
    if (unloading.takes(component->key->module) &&
        state.directory.heir_of(*component, unloading) == nullptr) {
      orphans.push_back(component.get());
    }
  }
  return orphans;
}

void end_code(WorldState& state, const ModuleUnload& unloading) {
  FirstError error;
  // By index: a system's finalize may add or end a pipeline.
  for (std::size_t at = state.attachments.size(); at-- > 0;) {
    if (at < state.attachments.size()) {
      state.attachments[at]->forget_module(unloading, error);
    }
  }
  error.attempt([&] {
    Scope scope(state);
    state.hooks.cancel_those_of(unloading, orphans_of(state, unloading));
    state.has_queued_work = true;
    scope.close();
  });
  error.rethrow();
}

void forget_types(WorldState& state, const ModuleUnload& unloading) {
  const std::vector<Component*> orphans = orphans_of(state, unloading);
  Scope scope(state);
  for (Component* orphan : orphans) {
    const Hooks::Silence silence(state.hooks);
    state.rules.forget(*orphan);
    end_values(state, *orphan);
  }
  for (const std::weak_ptr<Copy>& weak : state.copies) {
    if (const std::shared_ptr<Copy> copy = weak.lock()) {
      copy->forget_module(unloading);
    }
  }
  state.resources.forget_module(unloading);
  state.removals.forget_module(unloading, state.event_logs);
  state.events.forget_module(unloading);
  scope.close();

  // It frees the columns of the orphans, which nothing could free later.
  compact(state, {.min_bytes = 0});
  redeclare(state, unloading, state.declarations.types);
  redeclare(state, unloading, state.declarations.unknown);
  state.plans.forget_module(unloading);
  state.declarations.forget_module(unloading);
  state.store.forget_module(unloading);
  state.watches.sweep();
}

} // namespace muster::detail
