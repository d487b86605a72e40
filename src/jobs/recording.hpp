#pragma once

#include "base/unwind.hpp"
#include "edits/edit_queue.hpp"
#include "events/event_store.hpp"

namespace muster::detail {

/// Makes a structural call on a world. It returns the entity that the call makes, if any.
using Submit = Entity (*)(Route route, const Edit& edit);

/// Calls that were made while the world was shared. They resolve no type and issue no handle until
/// they are replayed, which happens on one thread and in a fixed order. Their values lie in an
/// arena of the caller's.
class Recording {
public:
  explicit Recording(std::pmr::memory_resource& memory) : calls_(&memory), events_(&memory) {}

  [[nodiscard]] bool empty() const noexcept { return calls_.empty() && events_.empty(); }

  /// `queue` is where the call was sent, or null for the world itself.
  void record(const Edit& edit, EditQueue* queue, Arena& values);
  void record(EventLog& log, const Value& event, Arena& values);
  /// Moves the calls of `later` to the end of this one. If that fails, they are dropped.
  void take_over(Recording& later);

  /// Makes each call, on `route` if that has a queue. One that fails is skipped.
  void replay(Route route, Submit submit, FirstError& error) noexcept;
  void discard() noexcept;
  void trim() noexcept {
    release_if_empty(calls_);
    release_if_empty(events_);
  }

private:
  struct Call {
    Edit edit;
    EditQueue* queue;
  };
  struct Event {
    EventLog* log;
    void* value;
  };

  /// Passes each to `handle`, also those that are recorded meanwhile, and then ends its values.
  template <class HandleCall, class HandleEvent>
  void drain(HandleCall handle_call, HandleEvent handle_event) noexcept;

  Vector<Call> calls_;
  Vector<Event> events_;
  std::size_t next_call_ = 0;
  std::size_t next_event_ = 0;
};

} // namespace muster::detail
