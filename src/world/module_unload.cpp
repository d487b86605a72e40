// The steps by which a world lets go of a module, in their order.

#include "world/module_unload.hpp"

#include "storage/recycling.hpp"
#include "world/maintenance.hpp"
#include "world/state.hpp"

namespace muster::detail {

namespace {

/// Passes what other modules share with those that leave on to the others.
void pass_on_shared(WorldState& state, const ModuleUnload& unloading) {
  for (const ComponentInfo* built_in :
       {&component_info<Linked<ChildOf>>, &component_info<Prefab>}) {
    if (state.directory.find(*built_in) != nullptr) {
      state.store.component(*built_in);
    }
  }
  for (const Vector<RuntimeType>* list : {&state.declarations.types, &state.declarations.twins}) {
    for (const RuntimeType& type : *list) {
      if (!leaves(type, unloading)) {
        state.resources.inherit(*TypeAccess::info(type).resource, type, unloading);
      }
    }
  }
}

void cancel_handlers(WorldState& state, const ModuleUnload& unloading) noexcept {
  if (state.entity_events) {
    state.entity_events->cancel_those_of(unloading);
  }
}

/// Finalises and removes the systems, and cancels the hooks and the handlers of entities.
void end_code(WorldState& state, const ModuleUnload& unloading) {
  FirstError error;
  state.attachments.for_each(
      [&](Attachment& attachment) { attachment.forget_module(unloading, error); });
  error.attempt([&] {
    Scope scope(state);
    state.hooks.cancel_those_of(unloading, state.host.orphans_of(unloading));
    cancel_handlers(state, unloading);
    state.has_queued_work = true;
    scope.close();
  });
  error.rethrow();
}

void end_values(WorldState& state, Component& component) {
  std::vector<Entity> holders;
  for_each_entity_backwards(state.store, [&](Entity entity) {
    state.directory.find(component, entity) != nullptr ? holders.push_back(entity) : void();
  });
  // They go in row order, which the entities then keep in the archetype that they move to.
  std::for_each(holders.rbegin(), holders.rend(),
                [&](Entity holder) { state.engine.remove(holder, component); });
  if (component.links) { // Only parked ones are left.
    component.links->for_each_even_parked(
        [&](Graph::Index edge) { state.engine.links.end_unseen(component, edge); });
  }
  drain_pool(component, 0);
  component.stock.kept_size = 0;
  component.stock.source = nullptr;
}

} // namespace

void end_data(WorldState& state, const ModuleUnload& unloading,
              std::span<Component* const> orphans) {
  Scope scope(state);
  for (Component* orphan : orphans) {
    const Feed::Quiet quiet(state.feed);
    state.rules.forget(*orphan);
    end_values(state, *orphan);
  }
  for (const std::weak_ptr<OutsideValues>& weak : state.attachments.outside_values) {
    if (const std::shared_ptr<OutsideValues> values = weak.lock()) {
      values->forget_module(unloading);
    }
  }
  state.resources.forget_module(unloading);
  state.removals.forget_module(unloading);
  state.events.forget_module(unloading);
  cancel_handlers(state, unloading); // Types without code leave with no end_code before this.
  scope.close();
}

void forget_types(WorldState& state, const ModuleUnload& unloading) {
  state.plans.forget_module(unloading);
  if (state.entity_events) {
    state.entity_events->forget_module(unloading);
  }
  state.declarations.forget_module(unloading, state.directory,
                                   [&](Component& undeclared) { state.refs.unfollow(undeclared); });
  state.store.forget_module(unloading);
  drop_unused_readers(state);
}

std::vector<Component*> Host::orphans_of(const ModuleUnload& unloading) const {
  std::vector<Component*> orphans;
  for (const Box<Component>& component : store.components()) {
    if (unloading.takes(component->key->module) &&
        store.directory().heir_of(*component, unloading) == nullptr) {
      orphans.push_back(component.get());
    }
  }
  return orphans;
}

void Host::unload_modules(const ModuleUnload& unloading, Heir* heir) const {
  WorldState& state = state_of(core);
  if (heir != nullptr) {
    pass_on_shared(state, unloading);
    attachments.for_each([&](const Attachment& attachment) {
      attachment.require_independent(
          unloading, "detach_plugin",
          "stays, and needs what the plugin made; remove the system, or have the host make it");
    });
    heir->take_values(orphans_of(unloading), true);
    end_code(state, unloading);
    heir->take_values(orphans_of(unloading), false);
  }
  end_data(state, unloading, orphans_of(unloading));
  // This frees the columns of the orphans, which nothing could free later.
  compact(state, {.min_bytes = 0});
  forget_types(state, unloading);
}

} // namespace muster::detail
