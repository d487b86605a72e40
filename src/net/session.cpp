#include <muster/net/session.hpp>

#include "net/peers.hpp"
#include "net/type_table.hpp"
#include "schema/handle_fields.hpp"

#include <cmath>

namespace muster {
namespace detail::netcode {

namespace {

/// A peer that is ahead waits at most one step in so many, which players hardly notice.
constexpr unsigned steps_between_waits = 8;
constexpr unsigned most_ticks_to_catch_up = 4;

net::SessionOptions checked_options(const net::SessionOptions& options) {
  const auto require = [](bool holds, const char* rule) {
    holds ? void() : fail(Errc::bad_argument, {"Session"}, rule);
  };
  require(options.players >= 2 && options.players <= most_players, "players must be from 2 to 8");
  require(options.spectators <= 32, "spectators must be at most 32");
  require(options.self < options.players + options.spectators,
          "self must be the number of a player or a spectator");
  require(options.step >= 0 && std::isfinite(options.step), "step must be finite and not negative");
  require(options.check_every >= 1 && options.check_every <= most_ticks_between_checks,
          "check_every must be from 1 to 256");
  require(options.input_delay <= 64 && options.window <= 64,
          "input_delay and window must be at most 64");
  return options;
}

/// Keeps what `step` throws for later, unless memory has run out.
template <class Step> void attempt(FirstError& error, const Step& step) {
  try {
    step();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    error.keep(std::current_exception());
  }
}

Match begin_match(const net::SessionOptions& options, const Stepper& stepper,
                  const RuntimeType& input) {
  require_sendable(input, "Session");
  if (may_hold(input.schema(), ValueKind::interned)) {
    fail(Errc::bad_argument, {"Session", input.name()},
         "a peer could fill the table of Interned texts; use a string");
  }
  return {.step = options.step,
          .check_every = options.check_every,
          .input_digest = digest_of(input),
          .start =
              save(stepper.world("Session"), {.compression = 1, .pipelines = {&stepper.pipeline}}),
          .inputs = std::vector(options.players, InputLog(stepper.encode(nullptr))),
          .checksums = {}};
}

} // namespace

/// Runs a match ahead of its known inputs, and rolls back when a guess turns out wrong.
class SessionState {
public:
  SessionState(World& world, Pipeline& pipeline, const net::SessionOptions& given,
               const InputType& input)
      : options(checked_options(given)), stepper(world, pipeline, input),
        match(begin_match(options, stepper, input.type)),
        peers(options, match, stepper, stepper.checksum()), checkpoints_(options.window + 1) {
    for (unsigned at = 0; at < options.input_delay && !peers.is_spectator(); ++at) {
      match.inputs[options.self].append(stepper.encode(nullptr));
    }
  }

  [[nodiscard]] std::uint64_t confirmed() const noexcept {
    return std::min({tick, match.known_ticks(), peers.first_wrong});
  }

  /// With null, no new tick runs.
  bool advance(const void* input, const char* call) {
    host_of(Handles::core(stepper.world(call))).require_idle(call);
    const std::uint64_t before = tick;
    FirstError error;
    guarded([&] {
      peers.review();
      attempt(error, [&] {
        has_run_out_ ? void() : mend_guesses();
        if (input != nullptr && peers.is_connected(options.self)) {
          peers.is_spectator() ? watch() : play(input);
        }
      });
      peers.make_packets(tick, confirmed() / options.check_every);
    });
    error.rethrow();
    return tick != before;
  }

  /// The other peers would not share a lack of memory, so it takes this one out of the match. Its
  /// world may be left in the middle of a tick.
  template <class Work> void guarded(const Work& work) {
    const std::uint64_t final_ticks = confirmed();
    try {
      work();
    } catch (const std::bad_alloc&) {
      has_run_out_ = true;
      peers.leave();
      peers.first_wrong = final_ticks;
      throw;
    }
  }

  void require_peer(unsigned peer, const char* call, bool may_be_self = false) const {
    if (peer >= options.players + options.spectators || (peer == options.self && !may_be_self)) {
      fail(Errc::bad_argument, {call}, "there is no other peer " + std::to_string(peer));
    }
  }

  const net::SessionOptions options;
  const Stepper stepper;
  Match match;
  Peers peers;
  std::uint64_t tick = 0;

private:
  Checkpoint& checkpoint_for(std::uint64_t number) noexcept {
    return checkpoints_[number % checkpoints_.size()];
  }

  // A tick whose system throws has run all the same, as it has on the other peers.
  void run_tick(bool is_repeat, FirstError& error) {
    if (tick >= match.known_ticks()) {
      checkpoint(stepper.world("advance"), checkpoint_for(tick), {{&stepper.pipeline}});
    }
    attempt(error, [&] { stepper.run(match, tick, is_repeat); });
    if ((tick + 1) % options.check_every == 0) {
      match.checksums.resize((tick + 1) / options.check_every);
      attempt(error, [&] { match.checksums.back() = stepper.checksum(); });
    }
    ++tick;
  }

  void mend_guesses() {
    const std::uint64_t goal = tick;
    if (peers.first_wrong < tick) {
      rollback(stepper.world("advance"), checkpoint_for(peers.first_wrong), {{&stepper.pipeline}});
      tick = peers.first_wrong;
    }
    peers.first_wrong = UINT64_MAX;
    FirstError error;
    while (tick < goal) {
      run_tick(true, error);
    }
    error.rethrow();
  }

  void run_new_tick() {
    FirstError error;
    run_tick(false, error);
    error.rethrow();
  }

  void play(const void* input) {
    if (++steps_since_wait_ >= steps_between_waits && peers.lead() >= 1) {
      steps_since_wait_ = 0;
      peers.note_waited();
      return;
    }
    if (InputLog& own = match.inputs[options.self]; own.count() <= tick + options.input_delay) {
      own.append(stepper.encode(input));
    }
    tick < match.known_ticks() + options.window ? run_new_tick() : void();
  }

  // It keeps a few ticks in hand against jitter, and hurries when it has more.
  void watch() {
    for (unsigned run = 0; run < most_ticks_to_catch_up &&
                           tick + (run == 0 ? 0 : options.window) < match.known_ticks();
         ++run) {
      run_new_tick();
    }
  }

  std::vector<Checkpoint> checkpoints_; ///< A ring, of the world before each tick that had a guess.
  unsigned steps_since_wait_ = 0;
  bool has_run_out_ = false;
};

} // namespace detail::netcode

namespace net {

using namespace detail::netcode;

SessionBase::SessionBase(World& world, Pipeline& pipeline, const SessionOptions& options,
                         const InputType& input)
    : state_(std::make_unique<SessionState>(world, pipeline, options, input)) {}
SessionBase::SessionBase(SessionBase&& other) noexcept = default;
SessionBase& SessionBase::operator=(SessionBase&& other) noexcept = default;
SessionBase::~SessionBase() = default;

SessionState& SessionBase::state(const char* call) const {
  state_ != nullptr ? void(state_->stepper.world(call)) : detail::fail_disposed(call);
  return *state_;
}

Result<void> SessionBase::receive(unsigned peer, std::span<const std::byte> packet) {
  SessionState& session = state("receive");
  session.require_peer(peer, "receive");
  detail::host_of(detail::Handles::core(session.stepper.world("receive"))).require_idle("receive");
  return checked("receive", [&] {
    session.guarded([&] { session.peers.receive(peer, packet, session.tick); });
  });
}

bool SessionBase::advance_with(const void* input) {
  return state("advance").advance(input, "advance");
}

void SessionBase::wait() { state("wait").advance(nullptr, "wait"); }

Packets SessionBase::packets(unsigned peer) const {
  state("packets").require_peer(peer, "packets");
  return state_->peers.packets(peer);
}

void SessionBase::disconnect(unsigned peer) {
  state("disconnect").require_peer(peer, "disconnect");
  state_->peers.disconnect(peer);
}

bool SessionBase::is_connected(unsigned peer) const {
  state("is_connected").require_peer(peer, "is_connected", true);
  return state_->peers.is_connected(peer);
}

const SessionOptions& SessionBase::options() const { return state("options").options; }

std::uint64_t SessionBase::tick() const { return state("tick").tick; }

std::uint64_t SessionBase::confirmed() const { return state("confirmed").confirmed(); }

std::optional<Desync> SessionBase::desync() const { return state("desync").peers.desync; }

std::vector<std::byte> SessionBase::recording() const {
  return state("recording").match.write(confirmed());
}

} // namespace net
} // namespace muster
