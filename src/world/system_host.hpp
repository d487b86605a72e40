#pragma once

#include "events/event_store.hpp"
#include "jobs/job_runner.hpp"
#include "relations/refs.hpp"
#include "world/host.hpp"

namespace muster::detail {

/// A world, as its pipelines see it. They also decide when jobs run and queues are applied.
struct SystemHost : Host {
  /// Ends a tick, as World::flush does.
  void flush() const;

  JobRunner& jobs;
  DeferredQueue& deferred;
  EventLogs& events;
  Refs& refs;
};

/// For a core that is not the disposed one.
inline SystemHost& system_host_of(WorldCore& core) noexcept {
  return static_cast<SystemHost&>(host_of(core));
}

} // namespace muster::detail
