#pragma once

#include "edits/edit_queue.hpp"
#include "edits/engine.hpp"
#include "edits/queued_exits.hpp"

namespace muster::detail {

/// Decides when edits reach the engine. It holds those that are made inside a loop or hook until
/// the outermost scope ends. Edits that hooks make meanwhile form a further wave, which keeps all
/// of them in call order.
class DeferredQueue {
public:
  DeferredQueue(std::pmr::memory_resource& memory, WorldCore& core, const Store& store, Feed& feed,
                Engine& engine)
      : exits(memory, store), core_(core), feed_(feed), engine_(engine),
        waves_{EditQueue(memory), EditQueue(memory)} {}

  /// The queue that a call on this route joins, or null if it acts at once.
  [[nodiscard]] EditQueue* queue_for(Route route) noexcept {
    // While a system's queue is applied, a hook that kept its Commands must not grow it.
    if (route.queue != nullptr && !diverted_) {
      return route.queue;
    }
    return core_.depth != 0 ? &waves_[filling_] : nullptr;
  }

  MUSTER_INLINE void push(EditQueue& queue, Edit edit) {
    if (exits.wanted()) [[unlikely]] {
      exits.note_and_push(Edit(edit), queue);
    } else {
      queue.push(edit);
    }
    core_.has_queued_work = true;
  }

  /// Applies a system's queue, if one is given, and then the waves. No scope may be open. The first
  /// error is left with the feed.
  void apply_queued(EditQueue* first = nullptr) noexcept;

  /// Drops a queue's edits, and ends the handles that they reserved. It needs an open scope.
  void discard(EditQueue& queue) noexcept;
  /// The same for the waves, until destructors add no more.
  void discard_waves() noexcept;
  [[nodiscard]] bool empty() const noexcept { return waves_[filling_].empty(); }
  void trim() noexcept;

  /// While one of these lives, calls on Commands join the waves. It needs an open scope.
  class Diversion {
  public:
    explicit Diversion(DeferredQueue& queue) noexcept
        : diverted_(queue.diverted_), before_(std::exchange(diverted_, true)) {}
    Diversion(const Diversion&) = delete;
    Diversion& operator=(const Diversion&) = delete;
    ~Diversion() { diverted_ = before_; }

  private:
    bool& diverted_;
    bool before_;
  };

  QueuedExits exits;

private:
  /// Switches queues, and returns the one that was filling.
  EditQueue& next_wave() noexcept { return waves_[std::exchange(filling_, filling_ ^ 1U)]; }
  void apply(EditQueue& queue) noexcept;

  WorldCore& core_;
  Feed& feed_;
  Engine& engine_;
  std::array<EditQueue, 2> waves_;
  std::size_t filling_ = 0;
  bool diverted_ = false;
};

} // namespace muster::detail
