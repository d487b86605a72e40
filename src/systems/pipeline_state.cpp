#include "systems/pipeline_state.hpp"

#include "base/thread_pool.hpp"
#include "world/upkeep.hpp"

namespace muster::detail {

/// While one of these lives, the user's code may run as a part of the pipeline.
class PipelineState::Busy {
public:
  explicit Busy(PipelineState& pipeline) noexcept
      : pipeline_(pipeline), was_busy_(std::exchange(pipeline.busy_, true)) {
    ++pipeline.world_.running_pipelines;
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    pipeline_.busy_ = was_busy_;
    --pipeline_.world_.running_pipelines;
  }

private:
  PipelineState& pipeline_;
  bool was_busy_;
};

PipelineState::PipelineState(WorldState& world, const PipelineOptions& options)
    : commons(world, options.profile), roster(commons, options), clock(options), world_(world),
      flush_(options.flush) {
  if (options.max_steps == 0) {
    fail(Errc::bad_argument, {"Pipeline"}, "max_steps must be at least 1");
  }
}

void PipelineState::require_at_rest(const Call& call) const {
  if (busy_ || world_.shared || world_.ending) {
    fail(Errc::during_iteration, call, "the pipeline is running; do it between ticks");
  }
}

const Roster& PipelineState::planned(const char* call) {
  if (world_.shared) {
    require_at_rest({call});
  }
  roster.plan();
  return roster;
}

void PipelineState::add(std::string_view name, SystemMaker maker, const SystemOptions& options) {
  require_at_rest({.name = "add", .label = name});
  const Busy busy(*this);
  roster.add(name, maker, options);
  has_new_systems_ = true;
}

void PipelineState::replace(std::string_view name, const SystemMaker* maker) {
  require_at_rest({.name = maker != nullptr ? "replace" : "remove", .label = name});
  const Busy busy(*this);
  Box<System> old = maker != nullptr ? roster.replace(name, *maker) : roster.remove(name);
  has_new_systems_ = true;
  FirstError error;
  end_system(std::move(old), error);
  error.rethrow();
}

void PipelineState::end_system(Box<System> system, FirstError& error) noexcept {
  set_time_at_rest(*system);
  system->finalize(error);
  if (system->records) {
    // Calls that other systems made between ticks may lead to the records of this one.
    for (const Box<System>& other : roster.systems()) {
      other->apply_recorded(error);
    }
    commons.batch = ++world_.batches;
  }
}

void PipelineState::enable(std::string_view name, bool on) {
  roster.require(name, "enable").wanted = on;
  switched_ = true;
}

void PipelineState::set_clock(const PipelineClock& now) {
  require_at_rest({"set_clock"});
  if (!std::isfinite(now.elapsed) || !std::isfinite(now.balance) || now.balance < 0) {
    fail(Errc::bad_argument, {"set_clock"},
         "the times must be finite, and the balance not negative");
  }
  clock.now = now;
  for (const Box<System>& system : roster.systems()) {
    const std::uint64_t ticks = now.tick == 0 ? 0 : (now.tick - 1) % system->placement.every;
    system->owed = clock.step() * static_cast<double>(ticks);
  }
}

void PipelineState::set_time_at_rest(const System& system) noexcept {
  commons.time = {0, clock.now.elapsed, clock.now.tick,
                  roster.stages()[system.placement.stage].name};
}

void PipelineState::initialize() {
  if (busy_ || world_.depth != 0) {
    require_idle(world_, "initialize");
  }
  const Busy busy(*this);
  start_new_systems();
}

void PipelineState::prepare_new_systems(FirstError& error) {
  Vector<System*> fresh(&world_.memory);
  std::ranges::copy_if(roster.in_order, std::back_inserter(fresh),
                       [](const System* system) { return !system->prepared; });
  if (fresh.empty()) {
    return;
  }
  share_among_systems(world_, error, [&] {
    run_jobs(world_.executor, fresh.size(), [&](std::size_t at) {
      System& system = *fresh[at];
      Permit nothing(world_.memory);
      nothing.system = system.permit.system;
      system.lane.permit = &nothing;
      const LaneScope scope(world_, system.lane);
      system.lane.error.attempt([&] { system.body->prepare(); });
      system.prepared = !system.lane.error;
      system.lane.permit = &system.permit;
    });
  });
  for (System* system : fresh) {
    error.absorb(system->lane.error);
  }
}

// A hook that throws is called again the next time. Those that succeeded are not.
void PipelineState::start_new_systems() {
  roster.plan();
  FirstError error;
  prepare_new_systems(error);
  error.rethrow();
  for (System* system : roster.in_order) {
    if (system->started != 0) {
      continue;
    }
    if (system->body->has_initialize) {
      set_time_at_rest(*system);
      system->initialize(error);
    }
    system->started = error ? 0 : ++started_;
    if (system->records) {
      apply_recorded(error);
    }
    error.rethrow();
  }
  has_new_systems_ = false;
}

void PipelineState::run(float delta) {
  if (busy_ || world_.depth != 0 || flush_) {
    require_idle(world_, "run");
  }
  if (!std::isfinite(delta) || delta < 0) {
    fail(Errc::bad_argument, {"run"}, "the delta must be finite and not negative");
  }
  ++commons.epoch;
  const OnExit next_epoch([&] { ++commons.epoch; });
  if (has_new_systems_) {
    initialize();
  }
  for (unsigned due = clock.deposit(delta); due > 0; --due) {
    if (has_new_systems_) { // From a hook, in the last flush.
      initialize();
    }
    tick(delta);
    if (flush_) {
      flush(world_);
    }
  }
}

void PipelineState::tick(float delta) {
  const Busy busy(*this);
  if (switched_.load(std::memory_order_relaxed)) {
    switched_ = false;
    std::ranges::for_each(roster.in_order, &System::latch);
  }
  FirstError error;
  commons.time = clock.begin_tick(delta);
  for (std::size_t stage = 0; stage < roster.schedules.size() && !error; ++stage) {
    commons.time.stage = roster.stages()[stage].name;
    roster.schedules[stage]->run(world_, error);
    apply_recorded(error);
  }
  for (System* system : roster.deferring) {
    system->end_doomed_tasks(error);
  }
  world_.watches.wind_clocks();
  ++clock.now.tick;
  ++commons.epoch;
  error.rethrow();
}

void PipelineState::apply_recorded(FirstError& error) noexcept {
  for (System* system : roster.deferring) {
    system->apply_recorded(error);
  }
  // A hook may have kept some ParallelCommands. What it recorded waits for the next stage's end.
  const auto is_applied = [](const System* system) { return system->lane.after_stage.empty(); };
  if (!roster.deferring.empty() && std::ranges::all_of(roster.deferring, is_applied)) {
    for (System* system : roster.deferring) {
      if (system->lane.keeps_records) {
        system->lane.forget_records();
      }
    }
    commons.batch = ++world_.batches;
  }
}

void PipelineState::finalize(FirstError& error) noexcept {
  const Busy busy(*this);
  Vector<Box<System>> systems = roster.remove_all();
  for (const Box<System>& system : systems) {
    system->apply_recorded(error);
  }
  for (; !systems.empty(); systems.pop_back()) {
    end_system(std::move(systems.back()), error);
  }
  commons.resources.clear();
}

void PipelineState::require_independent(const Departure& departure) const {
  for (const Box<System>& system : roster.systems()) {
    if (const std::string_view need = system->leaves(departure) ? "" : system->need_of(departure);
        !need.empty()) {
      fail(Errc::bad_argument, {"detach_plugin", need},
           "system \"" + std::string(system->placement.name) +
               "\" stays, and needs what the plugin made; remove the system, or have the host make "
               "it");
    }
  }
}

void PipelineState::let_go(const Departure& departure, FirstError& error) noexcept {
  const auto turn = [&](const Box<System>& system) {
    return std::tuple(system->leaves(departure), system->started, system->placement.serial);
  };
  while (!roster.systems().empty()) {
    const System& last = **std::ranges::max_element(roster.systems(), {}, turn);
    const std::size_t before = roster.systems().size();
    if (last.leaves(departure)) {
      error.attempt([&] { replace(last.placement.name, nullptr); });
    }
    if (roster.systems().size() == before) {
      break;
    }
  }
  commons.resources.let_go(departure);
  commons.subjects.let_go(departure);
}

void PipelineState::trim() noexcept {
  for (const Box<System>& system : roster.systems()) {
    system->trim();
  }
}

} // namespace muster::detail
