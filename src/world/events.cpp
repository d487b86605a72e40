// The front of events.

#include <muster/events/events.hpp>

#include "world/state.hpp"

namespace muster::detail {

bool sends_from_job(EventTail& tail) {
  auto& log = static_cast<EventLog&>(tail);
  const JobRunner& jobs = state_of(log.core).jobs;
  if (jobs.overlapping) {
    require_use(log.core, {log.type.subject, UseKind::event, true}, "emit");
  }
  return jobs.context("emit").is_job();
}

void record_event(EventTail& tail, const Value& event) {
  auto& log = static_cast<EventLog&>(tail);
  JobContext& own = state_of(log.core).jobs.context("emit");
  own.after_loop.record(log, event, own.records);
}

EventTail* find_event_log(WorldCore& core, const EventType& type) {
  return state_of(core, "emit").event_logs.find_twin(type);
}

EventCursor& open_cursor(WorldCore& core, const EventType& type) {
  return unshared_state_of(core, "reader").events.log(type).open_cursor();
}

EventSlots read_events(EventCursor* cursor) {
  if (cursor == nullptr) {
    fail_disposed("read");
  }
  EventLog& log = cursor->log;
  state_of(log.core).jobs.require_outside_job("read", "read before the loop");
  const EventSlots slots = log.read(*cursor);
  // Systems may overlap, so for their readers the writers and the flush do this.
  if (!cursor->in_system && !log.core.shared) {
    log.tidy_after_read();
  }
  return slots;
}

} // namespace muster::detail
