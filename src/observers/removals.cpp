#include "observers/removals.hpp"

#include "world/state.hpp"

namespace muster::detail {

EventCursor& Removals::open(Store& store, EventLogs& logs, const RemovalType& type) {
  Component& component = store.component(*type.component);
  outlets_.resize(std::max<std::size_t>(outlets_.size(), component.id + 1));
  if (std::ranges::count(types_, &type) == 0) {
    types_.push_back(&type);
  }
  EventLog& log = logs.log(*type.events);
  log.of_removals = true;
  EventCursor& cursor = log.open_cursor();
  if (Outlet& outlet = outlets_[component.id]; outlet.log == nullptr) {
    outlet = {&component, &log, &type};
    store.observe(component);
  }
  return cursor;
}

void Removals::reserve(const Component& component) const {
  const Outlet outlet = outlet_of(component);
  if (outlet.log == nullptr) {
    return;
  }
  if (outlet.log->top == outlet.log->limit) {
    outlet.log->make_room();
  }
  if (outlet.type->in_nodes) {
    outlet.log->nodes.give_back(outlet.log->nodes.take());
  }
}

void Removals::send(const Component& component, Entity entity, void* value,
                    FirstError& error) const noexcept {
  if (const Outlet outlet = outlet_of(component); outlet.log != nullptr) {
    error.attempt([&] { outlet.type->send(*outlet.log, entity, value); });
  }
}

void Removals::sweep() noexcept {
  for (Outlet& outlet : outlets_) {
    if (outlet.log != nullptr && !outlet.log->has_readers()) {
      --std::exchange(outlet, {}).component->observers;
    }
  }
}

void Removals::forget_module(const ModuleUnload& unloading,
                             const TypeMap<EventTail>& logs) noexcept {
  std::erase_if(types_,
                [&](const RemovalType* type) { return unloading.takes(type->events->module); });
  for (Outlet& outlet : outlets_) {
    if (outlet.log == nullptr) {
      continue;
    }
    const auto heir = std::ranges::find(
        types_, outlet.log, [&](const RemovalType* type) { return logs.find(*type->events); });
    if (heir != types_.end()) {
      outlet.type = *heir;
    } else {
      --std::exchange(outlet, {}).component->observers;
    }
  }
}

EventCursor& open_removals(WorldCore& core, const RemovalType& type) {
  WorldState& state = state_of(core, "removed");
  require_unshared(state, "removed");
  return state.removals.open(state.store, state.events, type);
}

} // namespace muster::detail
