#include "systems/system.hpp"

#include "query/window.hpp"

namespace muster::detail {
namespace {

/// Has the frames that this thread makes come from a pool, or with null from the heap.
class FrameSource {
public:
  explicit FrameSource(const TaskRunner* tasks) noexcept
      : before_(
            std::exchange(TaskMemory::for_frames(), tasks != nullptr ? &tasks->memory : nullptr)) {}
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  ~FrameSource() { TaskMemory::for_frames() = before_; }

private:
  TaskMemory* before_;
};

} // namespace

const std::shared_ptr<StateMachine>& PipelineShared::state_of(const TypeId& type) {
  const TypeId* own = subjects.canonical(type);
  const auto found = std::ranges::find(states, own, &StateMachine::type);
  if (found != states.end()) {
    return *found;
  }
  const auto& state = states.emplace_back(std::make_shared<StateMachine>());
  state->world = &world;
  state->type = own;
  return state;
}

const std::shared_ptr<TimerQueue>& PipelineShared::need_timers() {
  if (timers == nullptr) {
    timers = std::make_shared<TimerQueue>(world);
  }
  return timers;
}

void PipelineShared::close() noexcept {
  resources.clear();
  if (timers != nullptr) {
    timers->clear();
    timers->world = nullptr;
  }
  for (const std::shared_ptr<StateMachine>& state : states) {
    state->world = nullptr;
  }
}

void require_ordered_call(SystemHost& world, const char* call, bool is_parameter,
                          std::string_view parameter) {
  world.jobs.require_outside_job(call, "do it after the loop");
  if (!is_parameter && world.core.restricted) {
    fail(Errc::undeclared, {call},
         "the system may overlap others; take " + std::string(parameter) + " as a parameter");
  }
}

System::System(PipelineShared& shared, const Placement& where)
    : commons(shared), entitlements(shared.world.memory),
      job_context(shared.world.memory, shared.world.deferred.spare_blocks, nullptr),
      commands(shared.world.deferred.spare_blocks), placement(where, shared.world.memory),
      flow(&shared.world.memory), profile(shared.world.memory, shared.profile),
      cursors_(&shared.world.memory), watches_(&shared.world.memory),
      resources_(&shared.world.memory), windows_(&shared.world.memory) {
  core = &shared.world.core;
  time = &shared.time;
  world = &shared.world.core.owner;
  direct = &job_context.direct;
  entitlements.system = placement.name;
  job_context.entitlements = &entitlements;
  job_context.batch = &shared.batch;
}

System::~System() {
  // Destructors may still use the parameters.
  const Scope scope(commons.world);
  const DeferredQueue::Diversion diversion(commons.world.deferred);
  if (tasks) {
    tasks->end_all();
  }
  body = {};
  condition_ = {};
  job_context.after_stage.discard();
  commons.world.deferred.discard(commands);
  const auto drop = [](auto* reader) { release(*reader); };
  std::ranges::for_each(cursors_, drop, &LogReader::cursor);
  std::ranges::for_each(watches_, drop);
  std::ranges::for_each(windows_, drop);
}

void System::make_body(SystemMaker maker) {
  for (const auto& [type, name, writes] : placement.resources) {
    take({TypeAccess::info(declared_type(*core, type, "add")).subject, UseKind::resource, writes,
          name});
  }
  body = maker.make(*this, commons.world.memory, maker.system);
  body_windows_ = windows_.size();
  condition_ = placement.run_if.make(*this, commons.world.memory);
  // A task can keep the reference.
  if (initialize_takes_world_ && initialize_takes_tasks_) {
    entitlements.whole_world = entitlements.alone = true;
  }
  if (tasks || placement.every > 1) {
    time = &own_time_;
  }
  prepared = !body->has_prepare;
  latch();
}

void System::succeed(const System& old) noexcept {
  wanted = old.wanted.load();
  owed = old.owed;
  latch();
  for (auto reader = cursors_.begin(); reader != cursors_.end(); ++reader) {
    EventCursor& cursor = *reader->cursor;
    const auto same_log = [&](const LogReader& other) { return &other.cursor->log == &cursor.log; };
    // The nth reader of a type follows the old nth.
    auto earlier = std::count_if(cursors_.begin(), reader, same_log);
    for (const LogReader& former : old.cursors_) {
      if (same_log(former) && earlier-- == 0) {
        cursor.next = former.cursor->next;
        cursor.skipped_until = former.cursor->skipped_until;
        cursor.dropped = former.cursor->dropped;
      }
    }
  }
}

void System::latch() noexcept {
  enabled_ =
      wanted.load(std::memory_order_relaxed) &&
      std::ranges::all_of(placement.sets, [](const SystemSet* set) { return set->wanted.load(); });
  simple = enabled_ && placement.gate == nullptr && time != &own_time_ && !condition_ &&
           windows_.empty() && !commons.profile;
}

template <class Call> void System::run_hook(FirstError& error, Call call) noexcept {
  const JobContextKeeper keeper(commons.world);
  const FrameSource frames(tasks.get());
  // Nothing runs beside a hook.
  const bool was_whole = std::exchange(entitlements.whole_world, true);
  const Turn turn(*this, true);
  error.attempt(call);
  entitlements.whole_world = was_whole;
  turn.end(error);
}

void System::initialize(FirstError& error) noexcept {
  own_time_ = commons.time;
  run_hook(error, [&] { body->initialize(*this); });
}

void System::finalize(FirstError& error) noexcept {
  SystemHost& state = commons.world;
  std::optional<DeferredQueue::Diversion> diversion;
  if (state.core.depth != 0) {
    diversion.emplace(state.deferred);
  }
  own_time_ = commons.time;
  // A system that never got going has nothing to undo.
  const bool begun = started != 0 || !(body->has_prepare || body->has_initialize);
  run_hook(error, [&] {
    if (tasks) {
      tasks->end_all();
    }
    if (begun) {
      body->finalize(*this);
    }
  });
  apply_recorded(error);
}

void System::end_doomed_tasks(FirstError& error) noexcept {
  if (tasks && tasks->has_doomed()) {
    run_hook(error, [&] { tasks->end_doomed(); });
  }
}

void System::run_fully(FirstError& error) noexcept {
  if (placement.every > 1) {
    owed += static_cast<double>(commons.time.delta);
    if (commons.time.tick % placement.every != 0) {
      return;
    }
  }
  const double delta = std::exchange(owed, 0);
  if (!enabled_ || (placement.gate != nullptr && placement.gate->ran_in_ != commons.epoch)) {
    return;
  }
  own_time_ = commons.time;
  if (placement.every > 1) {
    own_time_.delta = static_cast<float>(delta);
  }
  run_turn(error);
}

void System::run_turn(FirstError& error) noexcept {
  const auto start = commons.profile ? Profile::Clock::now() : Profile::Clock::time_point();
  const FrameSource frames(tasks.get());
  const Turn turn(*this, entitlements.whole_world);
  bool ran = false;
  error.attempt([&] {
    ran = !condition_ || condition_->execute(*this);
    std::ranges::for_each(std::span(windows_).subspan(body_windows_), &Window::advance);
    if (!ran) {
      return;
    }
    ran_in_ = commons.epoch;
    if (tasks) {
      tasks->begin_run();
    }
    body->execute(*this);
    if (tasks) {
      tasks->resume_due(error);
    }
    // Not after a throw, so that nothing is lost, and before the commands, so that those are seen.
    std::ranges::for_each(std::span(windows_).first(body_windows_), &Window::advance);
  });
  turn.end(error);
  if (ran && commons.profile) {
    profile.note(start, commons.time.tick, false);
  }
}

void System::apply_commands(FirstError& error) noexcept {
  SystemHost& state = commons.world;
  if (state.core.depth != 0) {
    return;
  }
  const JobContextKeeper keeper(state);
  keeper.use_own_context();
  state.deferred.apply_queued(&commands);
  (error ? state.feed.deferred : error).absorb(state.feed.error);
}

void System::apply_recorded(FirstError& error) noexcept {
  if (job_context.after_stage.empty()) {
    return;
  }
  SystemHost& state = commons.world;
  const auto start = commons.profile ? Profile::Clock::now() : Profile::Clock::time_point();
  state.jobs.replay_stage(job_context, state.core.depth == 0 ? &commands : nullptr, error);
  apply_commands(error);
  if (commons.profile) {
    profile.note(start, commons.time.tick, true);
  }
}

std::string_view System::need_of(const ModuleUnload& unloading) const {
  for (const SystemSet* set : placement.sets) {
    if (set->leaves(unloading) && placement.gate_of == nullptr) {
      return set->placement.name;
    }
  }
  for (const ResourceBody* held : resources_) {
    for (const Resources* resources : {&commons.world.resources, &commons.resources}) {
      if (const TypeId* type = resources->leaving(held, unloading)) {
        return type->name;
      }
    }
  }
  std::vector<RuntimeType> types = placement.events;
  for (const QuerySpec& spec : placement.queries) {
    SpecAccess::for_each_term(SpecAccess::terms(spec), [&](const auto& term, bool /*is_nested*/) {
      types.push_back(term.type);
    });
  }
  std::ranges::transform(placement.resources, std::back_inserter(types),
                         &SystemOptions::Resource::type);
  const auto found = std::ranges::find_if(types, [&](const RuntimeType& type) {
    const RuntimeType* declared = type ? find_declared(*core, type) : nullptr;
    return declared != nullptr && detail::leaves(*declared, unloading);
  });
  return found != types.end() ? found->name() : std::string_view();
}

void System::trim() noexcept {
  job_context.trim();
  if (tasks) {
    tasks->trim();
  }
}

} // namespace muster::detail
