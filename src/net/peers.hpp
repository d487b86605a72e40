#pragma once

#include "net/datagram.hpp"
#include "net/match.hpp"

#include <deque>

namespace muster::detail::netcode {

/// The network side of a session. It exchanges a match's inputs and checksums with the other peers.
/// Each packet repeats all that its receiver has not acknowledged, so a loss needs no handling.
///
/// When a player goes, the others may have had different amounts of its inputs. Each stops
/// listening to it, says so, and passes on what it has. The log ends once all that stay report the
/// same set of lost players and the same count, as from then on none of them can get any more.
class Peers {
public:
  Peers(const net::SessionOptions& options, Match& match, const Stepper& stepper,
        std::uint32_t start_checksum);

  [[nodiscard]] bool is_spectator() const noexcept { return options_.self >= options_.players; }
  /// Whether packets are exchanged with it. Spectators do not talk to each other.
  [[nodiscard]] bool talks_to(unsigned peer) const noexcept;
  [[nodiscard]] bool is_connected(unsigned peer) const noexcept { return !peers_[peer].is_gone; }
  void disconnect(unsigned peer) noexcept;
  /// This peer sends and takes nothing from now on.
  void leave() noexcept;

  /// `tick` is this peer's next. Errors: bad_data, limit, type_conflict.
  void receive(unsigned peer, ByteSpan packet, std::uint64_t tick);
  /// Counts one step of silence, and ends the logs that can be ended.
  void review();
  /// `final_checks` of the match's checksums are of confirmed ticks.
  void make_packets(std::uint64_t tick, std::size_t final_checks);
  [[nodiscard]] net::Packets packets(unsigned peer) const noexcept {
    return peers_[peer].outbox.packets();
  }

  /// How many ticks this peer's clock is ahead of that of the slowest player, over the last steps.
  [[nodiscard]] double lead() const noexcept;
  void note_waited() noexcept;

  /// The first tick that was guessed wrong, or UINT64_MAX. The owner resets it.
  std::uint64_t first_wrong = UINT64_MAX;
  std::optional<net::Desync> desync;

private:
  /// What a peer says of itself.
  struct Report {
    std::uint64_t number = 0; ///< It counts the packets.
    bool knows_settings = false;
    std::uint64_t tick = 0;
    std::int64_t advantage = 0; ///< Its tick, less the last that it has heard of from the receiver.
    std::uint64_t gone = 0;     ///< A bit for each player, as `ended`.
    std::uint64_t ended = 0;
    std::array<std::uint64_t, most_players> counts{};
    std::uint64_t checks = 0; ///< How many of the receiver's checksums it has.
  };
  struct Peer {
    Report report;
    bool is_gone = false;
    bool has_same_settings = false;
    std::uint64_t silence = 0;
    double lead = 0;
    std::uint64_t compared = 0;
    std::deque<std::uint32_t> checksums; ///< From `compared` on.
    Outbox outbox;
  };
  struct Contents;

  [[nodiscard]] std::uint64_t key(unsigned from, unsigned to) const noexcept;
  [[nodiscard]] std::uint64_t gone_players() const noexcept;
  void put_settings(BitWriter& out) const;
  void check_settings(BitReader& in, unsigned peer) const;
  [[nodiscard]] Contents read(BitReader& in) const;
  void accept(unsigned number, const Contents& contents, std::uint64_t tick);
  void end_log(unsigned player) noexcept;
  [[nodiscard]] bool is_agreed(unsigned player) const noexcept;
  /// The end of the inputs of `player` that go to `receiver`.
  [[nodiscard]] std::uint64_t inputs_for(unsigned receiver, unsigned player) const noexcept;
  void compare_checksums(unsigned number, std::size_t final_checks);
  void make_packet(unsigned number, std::uint64_t tick, std::size_t final_checks);

  const net::SessionOptions& options_;
  Match& match_;
  const Stepper& stepper_;
  std::uint32_t start_checksum_;
  std::vector<Peer> peers_; ///< This one's own says only whether the others have given it up.
  std::uint64_t packets_made_ = 0;
  BitWriter out_;
};

} // namespace muster::detail::netcode
