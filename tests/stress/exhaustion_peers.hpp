#pragma once

// The scenarios of exhaustion.cpp in which one of two machines runs out of memory. Each returns
// whether it got as far as that allocation.

#include "exhaustion.hpp"
#include "net/duel.hpp"
#include "shard/colony.hpp"
#include "shard/thread_ranks.hpp"

#include <unistd.h>

namespace peers {

using namespace muster;

/// Only the allocations inside `call` may fail.
template <class Call> void exposed(bool is_victim, const Call& call) {
  struct Spare {
    ~Spare() { is_spared = true; }
  } const afterwards;
  is_spared = !is_victim;
  call();
}

/// The player must leave the match, and the other play on. Neither may report a desync, and the
/// recording of the one that has left must replay.
inline bool fail_a_player_at(long allocation, std::size_t& step) {
  is_spared = true;
  duel::Peer one({.self = 0, .input_delay = 0, .timeout = 4});
  duel::Peer other({.self = 1, .input_delay = 0, .timeout = 4});
  const auto take_step = [&] {
    one.step(12);
    for (const auto packet : step % 3 == 0 ? other.session.packets(0) : net::Packets()) {
      *one.session.receive(1, packet);
    }
  };
  bool threw = false;
  until_failure = allocation;
  for (step = 0; step < 24; ++step) {
    other.step(12);
    try {
      exposed(true, take_step);
    } catch (const std::bad_alloc&) {
      threw = true;
    }
    for (const auto packet : one.session.packets(1)) {
      *other.session.receive(0, packet);
    }
  }
  const bool failed = until_failure.exchange(-1) < 0;
  require(one.session.is_connected(0) != threw, "the player has not left, or for no reason");
  require(!one.session.desync() && !other.session.desync(), "there is a desync");
  require(threw || checksum(one.world) == checksum(other.world), "the worlds differ");
  other.session.disconnect(0);
  for (int round = 0; round < 14; ++round) {
    other.step(12);
  }
  require(other.session.confirmed() == 12, "the other player is stuck");
  duel::Arena fresh(2);
  require(one.session.confirmed() == 0 ||
              net::replay<duel::Pad>(fresh.world, fresh.pipeline, one.session.recording()),
          "the recording does not replay");
  return failed;
}

inline std::filesystem::path save_folder() {
  return std::filesystem::temp_directory_path() / ("colony-" + std::to_string(getpid()));
}

/// Both ranks must get the same error in the same step. The Domain must then refuse to go on, or
/// have lost nothing, and a load must bring back the whole world.
inline bool fail_a_rank_at(long allocation, std::size_t& step) {
  is_spared = true;
  until_failure = allocation;
  const std::filesystem::path folder = save_folder();
  struct Outcome {
    std::size_t step = 0;
    std::string error;
    bool is_right = true;
  };
  const std::vector<Outcome> outcomes = test::on_ranks(2, [&](test::Rank& rank) {
    is_spared = true;
    colony::Colony<float, 2> game(2, 1);
    game.sow(rank.number, rank.count, 16);
    shard::Domain domain = rank.split(game.world, game.options());
    domain.deliver<colony::Greeting>();
    domain.exchange();
    allocation < 0 ? *domain.save_file(folder) : void();
    const std::uint64_t saved = domain.checksum();
    game.pipeline.run(1);
    std::uint64_t known = domain.checksum();

    const std::function<void()> steps[] = {[&] { domain.exchange(); }, [&] { domain.rebalance(); },
                                           [&] { static_cast<void>(domain.checksum()); },
                                           [&] { *domain.load_file(folder); }};
    Outcome outcome;
    try {
      for (; outcome.step < std::size(steps); ++outcome.step) {
        exposed(rank.number == 1, steps[outcome.step]);
        known = domain.checksum();
      }
    } catch (const Error& error) {
      outcome.error = error.what();
      try {
        outcome.is_right = domain.checksum() == known;
      } catch (const Error& refusal) {
        outcome.is_right = refusal.code() == Errc::forbidden;
      }
      *domain.load_file(folder);
    }
    outcome.is_right = domain.checksum() == saved && outcome.is_right;
    return outcome;
  });
  step = outcomes[1].step;
  require(outcomes[0].step == step && outcomes[0].error == outcomes[1].error,
          "the ranks have different errors");
  require(outcomes[0].error.empty() || outcomes[0].error.find("memory") != std::string::npos,
          "the error does not name the cause");
  require(outcomes[0].is_right, "the world is wrong");
  return until_failure.exchange(-1) < 0;
}

} // namespace peers
