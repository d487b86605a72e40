// Two peers play over a slow line. Each guesses the other's input, and when the real one arrives
// and differs, rolls back to that tick and plays the ticks since then again.

#include <muster/snapshot.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iostream>
#include <optional>
#include <vector>

using namespace muster;

struct Ship {
  std::size_t player;
  int place;
};
struct Shot {
  int place;
  int range;
};
struct Inputs {
  std::array<int, 2> steering{};
};

constexpr std::size_t ticks = 300;
constexpr std::size_t delay = 6;

int input_of(std::size_t player, std::size_t tick) {
  return static_cast<int>((tick / (5 + (player * 4))) % 3) - 1;
}

void steer(Query<Ship> ships, Scoped<const Inputs> inputs, Commands commands) {
  ships.each([&](Ship& ship) {
    const int steering = inputs->steering.at(ship.player);
    ship.place += steering;
    if (steering == 0) {
      commands.spawn(Shot{ship.place, 20});
    }
  });
}

void fly(Query<Shot> shots, Commands commands) {
  shots.each([&](Entity entity, Shot& shot) {
    ++shot.place;
    if (--shot.range == 0) {
      commands.destroy(entity);
    }
  });
}

class Peer {
public:
  explicit Peer(std::size_t player) : player_(player) {
    world.declare<Ship, Shot>();
    world.spawn(Ship{0, 0});
    world.spawn(Ship{1, 50});
    pipeline_.add("steer", steer);
    pipeline_.add("fly", fly);
  }

  void advance() {
    used_.emplace_back();
    play(used_.size() - 1);
  }

  /// The other's inputs arrive in order.
  void receive(int input) {
    const std::size_t tick = heard_.size();
    heard_.push_back(input);
    if (used_[tick].steering.at(1 - player_) != input) {
      Moment& moment = ring_[tick % ring_.size()];
      rollback(world, moment.state);
      pipeline_.set_clock(moment.clock);
      ++rollbacks;
      for (std::size_t again = tick; again < used_.size(); ++again) {
        play(again);
      }
    }
  }

  World world;
  int rollbacks = 0;

private:
  struct Moment {
    Checkpoint state;
    PipelineClock clock;
  };

  void play(std::size_t tick) {
    Moment& moment = ring_[tick % ring_.size()];
    checkpoint(world, moment.state);
    moment.clock = pipeline_.clock();

    Inputs& inputs = used_[tick];
    inputs.steering.at(player_) = input_of(player_, tick);
    inputs.steering.at(1 - player_) =
        heard_.empty() ? 0 : heard_[std::min(tick, heard_.size() - 1)];
    pipeline_.set_resource(inputs);
    pipeline_.run(1.0F / 60);
  }

  std::size_t player_;
  Pipeline pipeline_{world};
  std::array<Moment, delay + 1> ring_;
  std::vector<Inputs> used_;
  std::vector<int> heard_;
};

int main() {
  std::array<Peer, 2> peers{Peer(0), Peer(1)};
  for (std::size_t tick = 0; tick < ticks + delay; ++tick) {
    for (std::size_t player = 0; player < 2; ++player) {
      if (tick < ticks) {
        peers[player].advance();
      }
      if (tick >= delay) {
        peers[player].receive(input_of(1 - player, tick - delay));
      }
    }
  }

  for (const Peer& peer : peers) {
    std::cout << "checksum " << std::hex << checksum(peer.world) << std::dec << " after "
              << peer.rollbacks << " rollbacks\n";
  }
  const std::optional<Difference> difference = diff(peers[0].world, peers[1].world);
  std::cout << (difference ? difference->message : "the worlds are equal") << '\n';
  return difference ? 1 : 0;
}
