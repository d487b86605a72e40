#include <muster/events/events.hpp>

#include "events/event_store.hpp"
#include "world/state.hpp"

namespace muster::detail {

bool make_room(EventTail& tail) { return static_cast<EventLog&>(tail).make_room(); }

Pool& node_pool(EventTail& tail) noexcept { return static_cast<EventLog&>(tail).nodes; }

bool sends_from_job(EventTail& tail) {
  auto& log = static_cast<EventLog&>(tail);
  WorldState& state = state_of(log.core);
  if (state.overlapping) {
    require_use(state, {log.type.subject, UseKind::event, true}, "emit");
  }
  return current_job_context(state, "emit").is_job();
}

EventTail* find_event_log(WorldCore& core, const EventType& type) {
  return state_of(core, "emit").event_logs.find_twin(type);
}

void retain(EventCursor& cursor) noexcept { ++cursor.handles; }

// The next tidy removes a cursor that has no handle.
void release(EventCursor& cursor) noexcept { --cursor.handles; }

EventCursor& open_cursor(WorldCore& core, const EventType& type) {
  WorldState& state = state_of(core, "reader");
  require_unshared(state, "reader");
  return state.events.log(type).open_cursor();
}

EventSlots read_events(EventCursor* cursor) {
  if (cursor == nullptr) {
    fail_disposed("read");
  }
  EventLog& log = cursor->log;
  WorldState& state = state_of(log.core);
  require_outside_job(state, "read", "read before the loop");
  const EventSlots slots = log.read(*cursor);
  // For systems, which may overlap, writers and flush do this.
  if (!cursor->in_system && !state.shared) {
    log.tidy();
  }
  return slots;
}

std::uint64_t count_dropped(const EventCursor* cursor) noexcept {
  return cursor != nullptr ? cursor->dropped + cursor->log.count_lost(*cursor) : 0;
}

} // namespace muster::detail
