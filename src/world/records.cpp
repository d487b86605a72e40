#include "world/records.hpp"

#include "events/event_store.hpp"
#include "world/state.hpp"

#include <muster/world/parallel_commands.hpp>

namespace muster::detail {
namespace {

class EditRecord final : public Recorded {
public:
  EditRecord(const Request& request, CommandQueue* queue) noexcept
      : request_(request), queue_(queue) {}

  /// Makes the request's values its own.
  void keep_values(Arena& arena) {
    if (request_.edit == Edit::add || request_.edit == Edit::link || request_.values == nullptr) {
      return;
    }
    const std::size_t count = request_.bundle != nullptr ? request_.bundle->components.size() : 1;
    auto* kept = static_cast<Value*>(arena.take(count * sizeof(Value), alignof(Value)));
    const Value* arguments = std::exchange(request_.values, kept);
    OnExit undo([this] { end(); });
    for (; owned_ < count; ++owned_) {
      const ComponentInfo& type = type_at(owned_);
      void* value = arena.take(type.size, type.alignment);
      arguments[owned_].construct_at(value);
      // A batch edit copies its one value to many entities.
      ::new (kept + owned_)
          Value{request_.plan != nullptr ? arguments[owned_].ops : type.move, value};
    }
    undo.dismiss();
  }

  void replay(WorldState& state, CommandQueue* queue) override {
    if (request_.pending != nullptr) {
      request_.entity = *request_.pending;
    }
    if (request_.pending_target != nullptr) {
      request_.target = *request_.pending_target;
    }
    made = submit_request({&state, queue != nullptr ? queue : queue_}, request_);
  }

  void end() noexcept override {
    for (std::size_t at = 0; at < owned_; ++at) {
      type_at(at).destroy(request_.values[at].from);
    }
  }

  Entity made;

private:
  [[nodiscard]] const ComponentInfo& type_at(std::size_t at) const noexcept {
    return request_.bundle != nullptr ? *request_.bundle->components[at]
                                      : request_.type->value_type();
  }

  Request request_;
  CommandQueue* queue_;
  std::size_t owned_ = 0;
};

class EventRecord final : public Recorded {
public:
  EventRecord(EventLog& log, void* event) noexcept : log_(log), event_(event) {}

  void replay(WorldState& /*state*/, CommandQueue* /*queue*/) override {
    log_.type.deliver(log_.type, log_, event_);
  }
  void end() noexcept override { log_.type.destroy_event(log_.type, event_); }

private:
  EventLog& log_;
  void* event_;
};

EditRecord& make_record(JobContext& job_context, const Request& request, CommandQueue* queue) {
  auto* record = ::new (job_context.records.take(sizeof(EditRecord), alignof(EditRecord)))
      EditRecord(request, queue);
  record->keep_values(job_context.records);
  return *record;
}

} // namespace

void RecordList::replay(WorldState& state, CommandQueue* queue, FirstError& error) noexcept {
  for (Recorded* record = std::exchange(first_, nullptr); record != nullptr;
       record = record->next) {
    error.attempt([&] { record->replay(state, queue); });
    record->end();
  }
}

void RecordList::discard() noexcept {
  while (!empty()) {
    std::exchange(first_, first_->next)->end();
  }
}

void record_after_loop(WorldState& state, Route route, const Request& request) {
  const char* call = name_of(request.edit);
  JobContext& job_context = current_job_context(state, call);
  if (state.overlapping) {
    require_whole_world(state, request.type, call);
  }
  job_context.after_loop.push(make_record(job_context, request, route.queue));
}

std::size_t checked_count(const WorldCore& core, std::size_t count) {
  if (count > core.directory.limits.entities) {
    fail_limit({"spawn_many"}, core.directory.limits.entities, "entities");
  }
  return count;
}

Pending record_after_stage(Recorder recorder, Request request, const Pending* entity,
                           const Pending* target) {
  const char* call = name_of(request.edit);
  WorldState& state = state_of(*recorder.core);
  JobContext& owner = *recorder.job_context;
  JobContext& job_context = state.shared ? current_job_context(state, call) : owner;
  if (&job_context.root() != &owner) {
    fail(Errc::undeclared, {call},
         "these are the ParallelCommands of system \"" + std::string(owner.entitlements->system) +
             "\", which is not the one that is running");
  }
  const auto place_of = [&](const Pending* pending) {
    if (pending != nullptr &&
        (pending->core_ != recorder.core || pending->batch_ != *owner.batch)) {
      fail(Errc::bad_argument, {call},
           "the Pending is not from this stage of this pipeline; after its stage, find the "
           "entity by its components");
    }
    return pending != nullptr ? pending->made_ : nullptr;
  };
  request.pending = place_of(entity);
  request.pending_target = place_of(target);
  EditRecord& record = make_record(job_context, request, nullptr);
  job_context.after_stage.push(record);
  if (!job_context.is_job()) {
    job_context.keeps_records = true;
  }
  return {recorder.core, *owner.batch, &record.made};
}

void record_event(EventTail& tail, const Value& event) {
  auto& log = static_cast<EventLog&>(tail);
  JobContext& job_context = current_job_context(state_of(log.core), "emit");
  void* place = job_context.records.take(sizeof(EventRecord), alignof(EventRecord));
  void* kept = job_context.records.take(log.type.event_size, log.type.event_alignment);
  event.construct_at(kept);
  job_context.after_loop.push(*::new (place) EventRecord(log, kept));
}

} // namespace muster::detail
