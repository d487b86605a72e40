#include "world/host.hpp"

#include "world/maintenance.hpp"
#include "world/state.hpp"

#include <muster/world/runtime_calls.hpp>

namespace muster::detail {

Host& host_of(WorldCore& core) noexcept { return state_of(core).host; }
Host& host_of(WorldCore& core, const char* call) { return state_of(core, call).host; }

void Host::require_idle(const char* call) const {
  if (core.depth != 0 || core.running_pipelines != 0) {
    fail(Errc::during_iteration, {call},
         "it cannot run inside a loop, hook or system; call it between ticks");
  }
}

void Host::require_readable(const char* call) const {
  // A world that is ending has its depth raised for good, and its hooks may still save it.
  if ((core.depth != 0 && !core.ending) || core.shared) {
    require_idle(call);
  }
  if (core.running_pipelines != 0) {
    require_whole_world(core, nullptr, call);
  }
  if (store.count_rows() != directory.entities.size()) {
    fail(Errc::during_iteration, {call}, "a spawn is still queued in the system's Commands");
  }
}

void Host::declare(const RuntimeType& type, bool unknown) const {
  detail::declare(core, type, unknown);
}

Replacement::Parts Host::replacement_parts() const noexcept {
  return {store, feed, engine, state_of(core).deferred};
}

void Host::forget_the_past() const noexcept {
  state_of(core).events.drop_unread();
  core.directory.end_references();
  ++pasts_forgotten;
}

bool Host::end_orphans() const noexcept {
  bool any = false;
  attachments.for_each(
      [&](Attachment& attachment) { any = attachment.end_orphans(feed.error) || any; });
  if (any) {
    state_of(core).deferred.discard_waves();
    core.has_queued_work = true;
  }
  return any;
}

void Host::end_level() const {
  ++levels_ended;
  DeferredQueue& deferred = state_of(core).deferred;
  {
    const DeferredQueue::Diversion diversion(deferred);
    engine.destroy_later.clear();
    for_each_entity_backwards(store, [&](Entity entity) {
      engine.destroy(entity, Engine::Retained::go);
      feed.end_call();
    });
  }
  deferred.discard_waves();
  static_cast<void>(end_orphans());
}

void Host::null_dead_refs() const { state_of(core).refs.null_dead_in_written(); }

bool Host::is_from_this_library() const noexcept {
  return state_of(core).jobs.is_from_this_library();
}

void SystemHost::flush() const { detail::flush(state_of(core)); }

} // namespace muster::detail
