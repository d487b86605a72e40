#include <muster/systems/pipeline.hpp>

#include "world/state.hpp"
#include "world/timing.hpp"
#include "world/upkeep.hpp"

#include <chrono>

namespace muster {
namespace detail {

struct System : SystemContext {
  System(WorldState& state, const Time& clock, std::string_view label)
      : SystemContext{&state, &commands, &clock, &state.owner}, commands(state.memory),
        name(label, &state.memory) {}

  CommandQueue commands;
  Box<SystemBody> body;
  std::pmr::string name;
  std::uint64_t runs = 0;
  std::chrono::steady_clock::duration spent{};
};

ResourceBody& require_resource(const SystemContext& context, const ResourceKey& key) {
  ResourceBody* body = state_of(*context.core).resources.find(key);
  if (body == nullptr) {
    fail(Errc::missing_resource, {"Res", key.type->name, {}, key.name},
         "system \"" + std::string(static_cast<const System&>(context).name) +
             "\" needs this resource; call set_resource before run");
  }
  return *body;
}

class PipelineState final : public Attachment {
public:
  PipelineState(WorldState& world, const PipelineOptions& options)
      : systems(&world.memory), world_(world), options_(options) {}

  void add(std::string_view name, SystemMaker maker) {
    const Call call{.name = "add", .label = name};
    if (running_ || world_.ending) {
      fail(Errc::during_iteration, call, "the pipeline is running; add systems between ticks");
    }
    if (std::ranges::any_of(systems, [&](const auto& system) { return system->name == name; })) {
      fail(Errc::bad_argument, call, "the pipeline has a system of that name");
    }
    auto system = Box<System>::make(world_.memory, world_, time_, name);
    system->body = maker.make(*system, world_.memory, maker.system);
    systems.push_back(std::move(system));
  }

  void run(float delta) {
    if (running_ || world_.depth != 0 || options_.flush) {
      require_idle(world_, "run");
    }
    time_.delta = delta;
    time_.elapsed += static_cast<double>(delta);
    {
      running_ = true;
      ++world_.running_pipelines;
      const OnExit stop([&] {
        running_ = false;
        --world_.running_pipelines;
        ++time_.tick;
      });
      for (const Box<System>& system : systems) {
        options_.profile ? run_timed(*system) : run(*system);
      }
    }
    if (options_.flush) {
      flush(world_);
    }
  }

  void finalize(FirstError& /*error*/) noexcept override {
    while (!systems.empty()) {
      const Box<System> last = std::move(systems.back());
      systems.pop_back();
      last->body = {};
      discard_queue(world_, last->commands);
    }
  }

  void trim() noexcept override {
    for (const Box<System>& system : systems) {
      system->commands.trim();
    }
  }

  Vector<Box<System>> systems;

private:
  void run(System& system) {
    FirstError error;
    error.attempt([&] { system.body->run(system); });
    if (!system.commands.empty()) {
      apply_queue(world_, system.commands);
      (error ? world_.timing.parked : error).absorb(world_.timing.error);
    }
    error.rethrow();
  }

  void run_timed(System& system) {
    const auto start = std::chrono::steady_clock::now();
    run(system);
    system.spent += std::chrono::steady_clock::now() - start;
    ++system.runs;
  }

  WorldState& world_;
  PipelineOptions options_;
  Time time_;
  bool running_ = false;
};

} // namespace detail

using detail::PipelineState;

Pipeline::Pipeline(World& world, const PipelineOptions& options)
    : world_(detail::Handles::core(world)) {
  detail::WorldState& state = detail::state_of(*world_, "Pipeline");
  state.attachments.push_back(
      detail::Box<detail::Attachment>::make<PipelineState>(state.memory, state, options));
  state_ = static_cast<PipelineState*>(state.attachments.back().get());
}

Pipeline::Pipeline(Pipeline&& other) noexcept
    : world_(std::exchange(other.world_, {})), state_(other.state_) {}

Pipeline& Pipeline::operator=(Pipeline&& other) noexcept {
  if (this != &other) {
    end();
    world_ = std::exchange(other.world_, {});
    state_ = other.state_;
  }
  return *this;
}

Pipeline::~Pipeline() { end(); }

void Pipeline::end() noexcept {
  if (world_->disposed) {
    return;
  }
  detail::WorldState& world = detail::state_of(*world_);
  const detail::Scope scope(world);
  state_->finalize(world.timing.parked);
  std::erase_if(world.attachments, [&](const auto& box) { return box.get() == state_; });
}

PipelineState& Pipeline::state(const char* call) const {
  if (world_->disposed) {
    detail::fail_disposed(call);
  }
  return *state_;
}

void Pipeline::add(std::string_view name, detail::SystemMaker maker) {
  state("add").add(name, maker);
}

void Pipeline::run(float delta) { state("run").run(delta); }

std::vector<std::string> Pipeline::order() const {
  std::vector<std::string> names;
  for (const auto& system : state("order").systems) {
    names.emplace_back(system->name);
  }
  return names;
}

std::vector<SystemTiming> Pipeline::timings() const {
  std::vector<SystemTiming> timings;
  for (const auto& system : state("timings").systems) {
    timings.push_back({std::string(system->name), system->runs,
                       std::chrono::duration<double>(system->spent).count()});
  }
  return timings;
}

} // namespace muster
