#pragma once

#include <muster/net/connection.hpp>
#include <muster/snapshot.hpp>

#include <memory>
#include <string>
#include <vector>

namespace muster {
namespace net {

/// The resource from which the systems of a Session read what the players do in this tick.
template <class Input> struct Inputs {
  static constexpr Traits traits{.transient = true};

  std::vector<Input> of; ///< By player. For one who has left it is the default.
  std::vector<bool> has_left;
  /// The tick has run before, with other inputs. Play no sound for it.
  bool is_repeat = false;
};

} // namespace net

namespace detail::netcode {

class SessionState;

template <class Input>
concept SessionInput = Storable<Input> && std::semiregular<Input>;

/// What the compiled part needs to know of an input type.
struct InputType {
  RuntimeType type;
  /// Sets the resource. The value of a player who has left is null.
  void (*publish)(World& world, std::span<const void* const> values, bool is_repeat);
};

template <SessionInput Input> InputType input_type() {
  return {RuntimeType::of<Input>(),
          [](World& world, std::span<const void* const> values, bool is_repeat) {
            net::Inputs<Input> inputs{{}, {}, is_repeat};
            for (const void* value : values) {
              inputs.of.push_back(value != nullptr ? *static_cast<const Input*>(value) : Input{});
              inputs.has_left.push_back(value == nullptr);
            }
            world.set_resource(std::move(inputs));
          }};
}

Result<std::vector<std::byte>> replay(World& world, Pipeline& pipeline, const InputType& input,
                                      std::span<const std::byte> recording,
                                      std::optional<std::uint64_t> last_tick);

} // namespace detail::netcode

namespace net {

struct SessionOptions {
  // Peers are numbered from 0, the players first. All must agree on these five.
  unsigned players = 2;    ///< From 2 to 8.
  unsigned spectators = 0; ///< Up to 32.
  float step = 1.0F / 60;  ///< The delta for each run of the pipeline.
  /// Checksums are compared after every so many ticks, up to 256.
  unsigned check_every = 1;
  /// Tells this session's packets from those of an earlier one.
  std::uint64_t match = 0;

  unsigned self = 0; ///< The number of this peer.
  /// An input takes effect this many ticks later, up to 64, which gives it time to travel.
  unsigned input_delay = 2;
  /// The most ticks that run on guessed inputs, up to 64. With 0, none is ever rolled back.
  unsigned window = 8;
  /// A peer is disconnected after this many calls of advance or wait without a packet from it,
  /// once one has come. With 0 it never is.
  unsigned timeout = 600;
};

struct Desync {
  std::uint64_t tick; ///< After this one the checksums first differed. Ticks count from 0.
  unsigned peer;
};

/// The part of a Session that does not depend on its input type. After the world's end, and once
/// moved from, its calls are `disposed` errors. A number that is no other peer's is `bad_argument`.
class SessionBase {
public:
  SessionBase(SessionBase&& other) noexcept;
  SessionBase& operator=(SessionBase&& other) noexcept;
  ~SessionBase();

  /// Changes nothing in the world. Error: type_conflict, if the peer has other settings, another
  /// input type or another world at the start.
  Result<void> receive(unsigned peer, std::span<const std::byte> packet);
  /// Like advance, but runs no new tick. It is for a pause, and for the end of a match.
  void wait();
  /// Those that the last advance or wait has made.
  [[nodiscard]] Packets packets(unsigned peer) const;

  /// The players that stay agree on the tick from which that one has left.
  void disconnect(unsigned peer);
  /// Any peer's number will do. For this one's own, it is false once the others have given it up,
  /// or memory has run out in one of its calls.
  [[nodiscard]] bool is_connected(unsigned peer) const;
  [[nodiscard]] const SessionOptions& options() const;

  /// How many ticks have run.
  [[nodiscard]] std::uint64_t tick() const;
  /// How many of those had the true inputs of all players, and so are final.
  [[nodiscard]] std::uint64_t confirmed() const;
  /// The earliest that is known.
  [[nodiscard]] std::optional<Desync> desync() const;
  /// The world at the start, with the inputs and checksums of the confirmed ticks.
  [[nodiscard]] std::vector<std::byte> recording() const;

protected:
  SessionBase(World& world, Pipeline& pipeline, const SessionOptions& options,
              const detail::netcode::InputType& input);
  bool advance_with(const void* input);

private:
  [[nodiscard]] detail::netcode::SessionState& state(const char* call) const;

  std::unique_ptr<detail::netcode::SessionState> state_;
};

/// Runs one simulation on several peers, which exchange only their inputs. It guesses an input that
/// has not come, and rolls back if the guess was wrong.
template <detail::netcode::SessionInput Input> class Session : public SessionBase {
public:
  /// Every peer starts from the same world. The pipeline must stay where it is, and outlive this.
  /// Errors: bad_argument; undeclared, if the input or the world cannot be saved.
  Session(World& world, Pipeline& pipeline, const SessionOptions& options)
      : SessionBase(world, pipeline, options, detail::netcode::input_type<Input>()) {}

  /// Mends wrong guesses, runs the next tick, and makes the packets. Call it once for each step of
  /// time. Returns false if it had to wait for others instead. A spectator's input is not used.
  /// Errors: those of the systems; limit, for an input of more than 64 numbers.
  bool advance(const Input& input = {}) { return advance_with(std::addressof(input)); }
};

/// Loads the start of a recording, and plays it through `last_tick` or to its end. Returns a trace
/// of the ticks since the check before that, with the world as each system left it.
template <detail::netcode::SessionInput Input>
Result<std::vector<std::byte>> replay(World& world, Pipeline& pipeline,
                                      std::span<const std::byte> recording,
                                      std::optional<std::uint64_t> last_tick = {}) {
  return detail::netcode::replay(world, pipeline, detail::netcode::input_type<Input>(), recording,
                                 last_tick);
}

struct Divergence {
  std::uint64_t tick;
  /// The first that left a difference. It is empty if the cause lies outside the traced systems.
  std::string system;
  Difference difference;
  std::string message; ///< All of it, for people.
};

/// Where two traces of one tick first differ. It needs none of the game's code. It also finds a
/// system that does something else when it runs again after a rollback.
Result<std::optional<Divergence>> compare_traces(std::span<const std::byte> one,
                                                 std::span<const std::byte> other);

} // namespace net
} // namespace muster
