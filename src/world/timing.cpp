#include "world/timing.hpp"

#include "world/apply.hpp"

#include <string>

namespace muster::detail {
namespace {

void apply_each(WorldState& state, CommandQueue& queue) noexcept {
  queue.drain([&](const Command& command) {
    state.timing.error.attempt([&] {
      if (command.match != nullptr) {
        apply_to_matches(state, command);
      } else {
        apply(state, command);
      }
    });
  });
  state.hooks.run_due(state.timing.error);
}

// Switches queues, and returns the one that was filling.
CommandQueue& next_wave(Timing& timing) noexcept {
  timing.filling ^= 1U;
  return timing.queues[timing.filling ^ 1U];
}

// Tells an endless chain of hooks from a long one. The first two waves are the user's calls and
// their hooks' calls. Later waves share an allowance that grows with those and with the world.
class ChainGuard {
public:
  explicit ChainGuard(const WorldState& state) noexcept
      : allowance_(state.directory.limits.chained_calls +
                   (calls_each * state.directory.entities.size())) {}

  bool allows(std::size_t wave_size) noexcept {
    if (waves_++ < 2) {
      allowance_ += calls_each * wave_size;
    } else {
      spent_ += wave_size;
    }
    return spent_ <= allowance_;
  }

  [[noreturn]] void fail() const {
    detail::fail(Errc::limit, {"hook"},
                 "hooks went on causing each other for more than " + std::to_string(allowance_) +
                     " calls, and the rest were dropped; look for a hook that triggers itself");
  }

private:
  static constexpr std::size_t calls_each = 16;

  std::size_t allowance_;
  std::size_t spent_ = 0;
  std::size_t waves_ = 0;
};

void apply_waves(WorldState& state, CommandQueue* first) noexcept {
  Timing& timing = state.timing;
  ++state.depth;
  timing.settling = true;
  ChainGuard guard(state);
  if (first != nullptr && guard.allows(first->size())) {
    apply_each(state, *first);
  }
  for (state.hooks.sweep(); !timing.queues[timing.filling].empty(); state.hooks.sweep()) {
    CommandQueue& wave = next_wave(timing);
    if (guard.allows(wave.size())) {
      apply_each(state, wave);
    } else {
      timing.error.attempt([&] { guard.fail(); });
      discard_queue(state, wave);
    }
  }
  // Every frame starts with the same queue, so one frame is enough to warm them.
  timing.filling = 0;
  timing.settling = false;
  state.has_queued_work = false;
  --state.depth;
}

} // namespace

void apply_queued(WorldCore& core) {
  WorldState& state = state_of(core);
  apply_waves(state, nullptr);
  state.timing.error.rethrow();
}

void apply_queued_quietly(WorldCore& core) noexcept {
  WorldState& state = state_of(core);
  apply_waves(state, nullptr);
  state.timing.parked.absorb(state.timing.error);
}

void apply_queue(WorldState& state, CommandQueue& queue) noexcept { apply_waves(state, &queue); }

void discard_queue(WorldState& state, CommandQueue& queue) noexcept {
  const QueueDiversion diversion(state);
  EntityIndex& entities = state.directory.entities;
  queue.drain([&](const Command& command) {
    if (command.makes_entity() && entities.locate(command.entity).reserved()) {
      entities.release(command.entity);
    }
  });
}

void discard_world_queue(WorldState& state) noexcept {
  while (!state.timing.queues[state.timing.filling].empty()) {
    discard_queue(state, next_wave(state.timing));
  }
}

} // namespace muster::detail
