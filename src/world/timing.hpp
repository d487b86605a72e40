#pragma once

#include "world/state.hpp"

// When commands are applied.

namespace muster::detail {

/// The queue that a call on this route joins, or null if it acts at once.
inline CommandQueue* queue_for(WorldState& state, Route route) noexcept {
  // While a system's queue is applied, a hook that kept its Commands must not grow it.
  if (route.queue != nullptr && !state.timing.settling) {
    return route.queue;
  }
  return state.depth != 0 ? &state.timing.queues[state.timing.filling] : nullptr;
}

MUSTER_INLINE void enqueue(WorldState& state, CommandQueue& queue, Command command) {
  if (state.withdrawals.wanted()) [[unlikely]] {
    state.withdrawals.note_and_push(Command(command), queue);
  } else {
    queue.push(command);
  }
  state.has_queued_work = true;
}

/// While one of these lives, calls on Commands join the world's queue. It needs an open scope.
class QueueDiversion {
public:
  explicit QueueDiversion(WorldState& state) noexcept
      : settling_(state.timing.settling), before_(std::exchange(settling_, true)) {}
  QueueDiversion(const QueueDiversion&) = delete;
  QueueDiversion& operator=(const QueueDiversion&) = delete;
  ~QueueDiversion() { settling_ = before_; }

private:
  bool& settling_;
  bool before_;
};

/// Applies a system's queue, then what its hooks queued. No scope may be open. The first error
/// is left in `state.timing.error`.
void apply_queue(WorldState& state, CommandQueue& queue) noexcept;

/// Drops a queue's commands and ends the handles that they reserved. Needs an open scope.
void discard_queue(WorldState& state, CommandQueue& queue) noexcept;
/// The same for the world's own queue, until destructors add no more.
void discard_world_queue(WorldState& state) noexcept;

} // namespace muster::detail
