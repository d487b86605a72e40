#include "jobs/recording.hpp"

namespace muster::detail {

void Recording::record(const Edit& edit, EditQueue* queue, Arena& values) {
  Call call{edit, queue};
  keep_values(call.edit, values);
  OnExit undo([&] { end_values(call.edit); });
  calls_.push_back(call);
  undo.dismiss();
}

void Recording::record(EventLog& log, const Value& event, Arena& values) {
  void* kept = values.take(log.type.event_size, log.type.event_alignment);
  event.construct_at(kept);
  OnExit undo([&] { log.type.destroy_event(log.type, kept); });
  events_.push_back({&log, kept});
  undo.dismiss();
}

void Recording::take_over(Recording& later) {
  OnExit undo([&] { later.discard(); });
  calls_.insert(calls_.end(), later.calls_.begin(), later.calls_.end());
  later.calls_.clear();
  undo.dismiss();
}

// The positions are members, as a destructor may run a loop that replays this one further.
template <class HandleCall, class HandleEvent>
void Recording::drain(HandleCall handle_call, HandleEvent handle_event) noexcept {
  while (next_call_ < calls_.size() || next_event_ < events_.size()) {
    if (next_call_ < calls_.size()) {
      const Call call = calls_[next_call_++];
      handle_call(call);
      end_values(call.edit);
    } else {
      const Event event = events_[next_event_++];
      handle_event(event);
      event.log->type.destroy_event(event.log->type, event.value);
    }
  }
  calls_.clear();
  events_.clear();
  next_call_ = next_event_ = 0;
}

void Recording::replay(Route route, Submit submit, FirstError& error) noexcept {
  const auto make_call = [&](const Call& call) {
    Edit edit = call.edit;
    if (std::exchange(edit.other_is_pending, false)) {
      edit.other = *call.edit.pending_other;
    }
    if (std::exchange(edit.entity_is_pending, false)) {
      edit.entity = *call.edit.pending_entity;
    }
    const Entity made =
        submit({route.core, route.queue != nullptr ? route.queue : call.queue}, edit);
    if (edit.makes_entity()) {
      *call.edit.pending_entity = made;
    }
  };
  drain([&](const Call& call) { error.attempt([&] { make_call(call); }); },
        [&](const Event& event) {
          error.attempt([&] { event.log->type.deliver(event.log->type, *event.log, event.value); });
        });
}

void Recording::discard() noexcept {
  drain([](const Call& /*call*/) {}, [](const Event& /*event*/) {});
}

} // namespace muster::detail
