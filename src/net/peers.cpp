#include "net/peers.hpp"

namespace muster::detail::netcode {

namespace {

/// Inputs and checksums are taken up to this far ahead, which bounds what a peer can cost.
constexpr std::uint64_t most_ahead = 1024;
constexpr std::size_t most_checksums_in_packet = 32;
constexpr double smoothing = 1.0 / 16;

constexpr bool has_bit(std::uint64_t bits, unsigned number) noexcept {
  return (bits >> number & 1) != 0;
}

} // namespace

struct Peers::Contents {
  Report report;
  std::uint64_t first_check = 0;
  std::vector<std::uint32_t> checksums;
  std::vector<std::pair<unsigned, InputRun>> runs;
};

Peers::Peers(const net::SessionOptions& options, Match& match, const Stepper& stepper,
             std::uint32_t start_checksum)
    : options_(options), match_(match), stepper_(stepper), start_checksum_(start_checksum),
      peers_(options.players + options.spectators) {}

bool Peers::talks_to(unsigned peer) const noexcept {
  return peer != options_.self && (peer < options_.players || !is_spectator());
}

std::uint64_t Peers::key(unsigned from, unsigned to) const noexcept {
  const std::array<std::uint64_t, 3> numbers{options_.match, from, to};
  return hash_bytes(std::as_bytes(std::span(numbers)));
}

std::uint64_t Peers::gone_players() const noexcept {
  std::uint64_t bits = 0;
  for (unsigned player = 0; player < options_.players; ++player) {
    bits |= peers_[player].is_gone ? 1U << player : 0;
  }
  return bits;
}

// Its checksums may be of inputs that those who stay will never have.
void Peers::disconnect(unsigned peer) noexcept {
  peers_[peer].is_gone = true;
  peers_[peer].checksums.clear();
}

void Peers::leave() noexcept {
  disconnect(options_.self);
  std::ranges::for_each(peers_, [](Peer& peer) { peer.outbox.clear(); });
}

void Peers::put_settings(BitWriter& out) const {
  for (const unsigned number : {options_.players, options_.spectators, options_.check_every,
                                std::bit_cast<std::uint32_t>(options_.step)}) {
    out.put_number(number);
  }
  out.put(match_.input_digest, 64);
  out.put(start_checksum_, 32);
}

void Peers::check_settings(BitReader& in, unsigned peer) const {
  const auto require = [&](bool is_same, const std::string& what) {
    if (!is_same) {
      reject("peer " + std::to_string(peer) + " has another " + what, Errc::type_conflict);
    }
  };
  require(in.take_number() == options_.players, "number of players");
  require(in.take_number() == options_.spectators, "number of spectators");
  require(in.take_number() == options_.check_every, "check_every");
  require(in.take_number() == std::bit_cast<std::uint32_t>(options_.step), "step");
  require(in.take(64) == match_.input_digest,
          "input type than " + std::string(stepper_.input_name()));
  require(in.take(32) == start_checksum_, "world at the start");
}

Peers::Contents Peers::read(BitReader& in) const {
  Contents contents;
  Report& report = contents.report;
  report.number = in.take_count();
  report.knows_settings = in.take_flag();
  report.tick = in.take_count();
  report.advantage = static_cast<std::int64_t>(unzigzag(in.take_count()));
  report.gone = in.take(options_.players);
  report.ended = in.take(options_.players);
  std::generate_n(report.counts.begin(), options_.players, [&] { return in.take_count(); });
  report.checks = in.take_count();
  contents.first_check = in.take_count();
  contents.checksums.resize(
      BitReader::at_most(in.take_small(), most_checksums_in_packet, "a count"));
  std::ranges::generate(contents.checksums,
                        [&] { return static_cast<std::uint32_t>(in.take(32)); });
  while (in.take_flag()) {
    const auto player =
        static_cast<unsigned>(BitReader::at_most(in.take(3), options_.players - 1, "a player"));
    for (const auto& [tick, input] :
         contents.runs.emplace_back(player, InputRun::take(in)).second.changes) {
      static_cast<void>(stepper_.decode(input));
    }
  }
  in.require_end();
  return contents;
}

void Peers::accept(unsigned number, const Contents& contents, std::uint64_t tick) {
  Peer& peer = peers_[number];
  peer.silence = 0;
  peer.report = contents.report.number > peer.report.number ? contents.report : peer.report;
  if (number >= options_.players) {
    return; // A spectator has no say.
  }
  for (unsigned player = 0; player < options_.players; ++player) {
    has_bit(contents.report.gone, player) ? disconnect(player) : void();
  }
  for (const auto& [player, run] : contents.runs) {
    if (player != options_.self && (player == number || is_spectator() || !is_connected(player))) {
      first_wrong = std::min(first_wrong, match_.inputs[player].append(run, tick + most_ahead));
    }
  }
  for (std::size_t at = 0; at < contents.checksums.size(); ++at) {
    if (contents.first_check + at == peer.compared + peer.checksums.size() &&
        peer.checksums.size() < most_ahead) {
      peer.checksums.push_back(contents.checksums[at]);
    }
  }
}

void Peers::receive(unsigned peer, ByteSpan packet, std::uint64_t tick) {
  const std::uint64_t expected = key(peer, options_.self);
  OpenedPacket opened = open_packet(packet, Sender::peer, expected);
  if (opened.key != expected || opened.form > Form::opening) {
    reject("the packet belongs to another match, or to other peers");
  }
  if (!is_connected(peer) || !is_connected(options_.self) || !talks_to(peer)) {
    return;
  }
  if (opened.form == Form::opening) {
    check_settings(opened.body, peer);
  } else if (!peers_[peer].has_same_settings) {
    reject("the packet belongs to an earlier session with the same `match`");
  }
  const Contents contents = read(opened.body);
  peers_[peer].has_same_settings = true;
  accept(peer, contents, tick);
}

void Peers::end_log(unsigned player) noexcept {
  InputLog& log = match_.inputs[player];
  log.has_ended = true;
  first_wrong = std::min(first_wrong, log.count());
}

bool Peers::is_agreed(unsigned player) const noexcept {
  bool all_agree = !is_spectator();
  for (unsigned other = 0; other < options_.players; ++other) {
    const Report& report = peers_[other].report;
    if (other == options_.self || !is_connected(other)) {
      continue;
    }
    const bool has_same_count = report.counts[player] == match_.inputs[player].count();
    if (has_same_count && has_bit(report.ended, player)) {
      return true;
    }
    all_agree = all_agree && has_same_count && report.gone == gone_players();
  }
  return all_agree;
}

void Peers::review() {
  for (unsigned number = 0; number < peers_.size(); ++number) {
    Peer& peer = peers_[number];
    peer.silence += peer.has_same_settings ? 1 : 0;
    options_.timeout != 0 && peer.silence > options_.timeout ? disconnect(number) : void();
  }
  for (unsigned player = 0; player < options_.players && is_connected(options_.self); ++player) {
    !is_connected(player) && !match_.inputs[player].has_ended && is_agreed(player) ? end_log(player)
                                                                                   : void();
  }
}

// A spectator cannot roll back, so it gets only what all players have, from the first of them.
std::uint64_t Peers::inputs_for(unsigned receiver, unsigned player) const noexcept {
  std::uint64_t end = match_.inputs[player].count();
  if (receiver < options_.players) {
    return !is_spectator() && (player == options_.self || !is_connected(player)) ? end : 0;
  }
  for (unsigned other = 0; other < options_.players; ++other) {
    if (other != options_.self && is_connected(other)) {
      end = other < options_.self ? 0 : std::min(end, peers_[other].report.counts[player]);
    }
  }
  return end;
}

void Peers::compare_checksums(unsigned number, std::size_t final_checks) {
  Peer& peer = peers_[number];
  for (; !peer.checksums.empty() && peer.compared < final_checks; peer.checksums.pop_front()) {
    const std::uint64_t tick = ((peer.compared + 1) * options_.check_every) - 1;
    if (peer.checksums.front() != match_.checksums[peer.compared] &&
        (!desync || tick < desync->tick)) {
      desync = {tick, number};
    }
    ++peer.compared;
  }
}

void Peers::make_packet(unsigned number, std::uint64_t tick, std::size_t final_checks) {
  Peer& peer = peers_[number];
  const Report& theirs = peer.report;
  const auto advantage = static_cast<std::int64_t>(tick - theirs.tick);
  // Each side's advantage includes the time of travel, which the difference takes out.
  peer.lead += smoothing * ((static_cast<double>(advantage - theirs.advantage) / 2) - peer.lead);

  begin_packet(out_, theirs.knows_settings ? Form::data : Form::opening,
               key(options_.self, number));
  theirs.knows_settings ? void() : put_settings(out_);
  out_.put_number(packets_made_);
  out_.put_flag(peer.has_same_settings);
  out_.put_number(tick);
  out_.put_number(
      zigzag(static_cast<std::uint64_t>(std::clamp<std::int64_t>(advantage, -1024, 1024))));
  out_.put(gone_players(), options_.players);
  std::ranges::for_each(match_.inputs, [&](const InputLog& log) { out_.put_flag(log.has_ended); });
  std::ranges::for_each(match_.inputs, [&](const InputLog& log) { out_.put_number(log.count()); });
  out_.put_number(peer.compared + peer.checksums.size());

  const std::size_t first = std::min<std::size_t>(theirs.checks, final_checks);
  const std::size_t count =
      is_spectator() || peer.is_gone ? 0 : std::min(final_checks - first, most_checksums_in_packet);
  out_.put_number(first);
  out_.put_small(count);
  std::ranges::for_each(std::span(match_.checksums).subspan(first, count),
                        [&](std::uint32_t checksum) { out_.put(checksum, 32); });

  constexpr std::size_t most_bits = 8 * (largest_packet - 32);
  for (unsigned turn = 0; turn < options_.players && !peer.is_gone; ++turn) {
    const auto player = static_cast<unsigned>((turn + packets_made_) % options_.players);
    if (const std::uint64_t end = inputs_for(number, player);
        theirs.counts[player] < end && out_.size() < most_bits) {
      out_.put_flag(true);
      out_.put(player, 3);
      match_.inputs[player].put(out_, theirs.counts[player], end, most_bits);
    }
  }
  out_.put_flag(false);
  peer.outbox.add(out_, Sender::peer, key(options_.self, number));
}

// A player that is gone still hears so, in case it was only slow.
void Peers::make_packets(std::uint64_t tick, std::size_t final_checks) {
  ++packets_made_;
  for (unsigned number = 0; number < peers_.size(); ++number) {
    peers_[number].outbox.clear();
    if (talks_to(number) && is_connected(options_.self) &&
        (is_connected(number) || (number < options_.players && !is_spectator()))) {
      compare_checksums(number, final_checks);
      make_packet(number, tick, final_checks);
    }
  }
}

double Peers::lead() const noexcept {
  double most = 0;
  for (unsigned player = 0; player < options_.players; ++player) {
    most = talks_to(player) && is_connected(player) ? std::max(most, peers_[player].lead) : most;
  }
  return most;
}

void Peers::note_waited() noexcept {
  std::ranges::for_each(peers_, [](Peer& peer) { peer.lead -= 1; });
}

} // namespace muster::detail::netcode
