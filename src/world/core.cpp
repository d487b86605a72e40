#include <muster/edits/core.hpp>

#include "world/state.hpp"

#include <muster/observers/subscription.hpp>

#include <array>

namespace muster {
namespace detail {

WorldCore& disposed_core() noexcept {
  // Never destroyed, as handles in static objects may look at it until the process ends.
  alignas(WorldCore) static std::array<std::byte, sizeof(WorldCore)> bytes;
  static WorldCore* const core = [] {
    auto* made = ::new (bytes.data()) WorldCore(*std::pmr::null_memory_resource());
    made->depth = 1;
    made->disposed = true;
    made->shared = true;
    return made;
  }();
  return *core;
}

void fail_disposed(const char* call) { fail_disposed(Call{call}); }

void fail_get(const WorldCore& core, const ComponentInfo& type, Entity entity, const char* call) {
  const Call named{call, type.name, entity};
  const Location location = core.directory.entities.locate(entity);
  if (core.disposed) {
    fail_disposed(named);
  }
  if (!location.alive()) {
    fail_dead(named);
  }
  fail_missing(named,
               location.reserved() ? "its spawn is still queued" : "use try_get if it is optional");
}

SplitRow split_row_of(const WorldCore& core, const ComponentInfo& type, Entity entity) {
  const Location location = core.directory.entities.locate(entity);
  return core.directory.find(type)->columns.find(location.chunk())->split_row(location.row());
}

std::pmr::memory_resource& memory_of(WorldCore& core, const char* call) {
  return state_of(core, call).memory;
}

Resources& resources_to_set(WorldCore& core, const ResourceKey& key) {
  WorldState& state = state_of(core, "set_resource");
  if (state.resources.find(key) == nullptr) {
    require_unshared(state, "set_resource");
  }
  return state.resources;
}

Resources& resources_of(WorldCore& core, const char* call) {
  return state_of(core, call).resources;
}

Subscription subscribe(WorldCore& core, const HookSource& source, Box<HookBody> body) {
  WorldState& state = state_of(core);
  require_unshared(state, "subscribe");
  return state.hooks.subscribe(
      source.kind, source.type != nullptr ? &state.store.component(*source.type) : nullptr,
      source.plan != nullptr ? source.plan->match : nullptr, std::move(body));
}

} // namespace detail

void Subscription::cancel() const noexcept {
  detail::WorldCore& core = *world_;
  if (core.disposed) {
    return;
  }
  if (core.shared) {
    const std::scoped_lock lock(detail::state_of(core).cancelling);
    detail::state_of(core).hooks.cancel(id_);
    core.has_queued_work = true;
    return;
  }
  // The hook is ended when the outermost scope is, which may be this one. It may own this handle.
  const detail::Scope scope(core);
  detail::state_of(core).hooks.cancel(id_);
  core.has_queued_work = true;
}

} // namespace muster
