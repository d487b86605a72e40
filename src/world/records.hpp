#pragma once

#include "base/unwind.hpp"

#include <muster/events/event_log.hpp>
#include <muster/world/edits.hpp>

// Calls that are made while the world is shared. Unlike a Command, a record resolves no type and
// issues no handle until it is replayed, which happens on one thread and in a fixed order.

namespace muster::detail {

struct WorldState;

class Recorded {
public:
  /// Passes the call on to `queue`, or with none to where it was sent.
  virtual void replay(WorldState& state, CommandQueue* queue) = 0;
  /// Ends its values. Its bytes stay, as a Pending may lead to them.
  virtual void end() noexcept = 0;

  Recorded* next = nullptr;

protected:
  ~Recorded() = default;
};

class RecordList {
public:
  [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }

  void push(Recorded& record) noexcept { link(record, record); }
  void take_over(RecordList& later) noexcept {
    if (!later.empty()) {
      link(*std::exchange(later.first_, nullptr), *later.last_);
    }
  }

  /// Replays and ends the records that it has now. One that fails is skipped.
  void replay(WorldState& state, CommandQueue* queue, FirstError& error) noexcept;
  void discard() noexcept;

private:
  void link(Recorded& first, Recorded& last) noexcept {
    (empty() ? first_ : last_->next) = &first;
    last_ = &last;
  }

  Recorded* first_ = nullptr;
  Recorded* last_ = nullptr;
};

/// Keeps a call of World or Commands until the end of the parallel loop that it is made in.
/// Error: undeclared, in a system that overlaps others.
void record_after_loop(WorldState& state, Route route, const Request& request);

} // namespace muster::detail
