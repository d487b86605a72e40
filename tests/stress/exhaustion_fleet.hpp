#pragma once

// The scenario of exhaustion.cpp for names, scenes, indexes, joins, states, timers, sessions and
// replication. Each step can be taken again after it has failed.

#include "exhaustion.hpp"

#include <muster/index.hpp>
#include <muster/joins.hpp>
#include <muster/net.hpp>
#include <muster/reload.hpp>
#include <muster/states.hpp>
#include <muster/timers.hpp>

#include <cstdio>
#include <functional>

#include <unistd.h>

namespace fleet {

using namespace muster;

enum class Mode : std::uint8_t { menu, playing };
struct Ship {
  int number = 0;
  std::string flag;
};
struct Berth {
  float x = 0, y = 0;
};
struct Port {
  int toll = 0;
};
struct DockedAt {
  static constexpr LinkTraits link{};
};
struct Bell {
  std::string tune;
};

struct Scenario {
  void follow() {
    world->declare<Ship, Berth, Port, DockedAt, Bell, net::Replicated, EndsWith<Mode>>();
    by_flag.emplace(*world);
    ranking.emplace(*world);
    space.emplace(*world);
    docked = world->query<const Ship, Via<DockedAt, const Port>>();
  }

  void add_systems() {
    Pipeline made{*world};
    add_state(made, Mode::menu);
    on_enter(made, Mode::playing, [](Commands commands, Timers timers) {
      commands.spawn(Berth{}, EndsWith<Mode>{.state = Mode::playing});
      timers.emit_every(1, Bell{std::string(30, 'b')});
    });
    made.add("sail", [](Query<Ship, Berth> ships, Reader<Bell> bells, State<Mode> mode) {
      const std::size_t rung = bells.read().size();
      ships.each([&](Ship& ship, Berth& berth) {
        berth.x += static_cast<float>(rung);
        ship.number = (ship.number * 7) % 31;
      });
      mode.set(rung == 0 ? Mode::playing : Mode::menu);
    });
    pipeline = std::move(made);
  }

  void connect() {
    net::Protocol protocol;
    protocol.replicate<Ship>();
    protocol.replicate<Berth>();
    protocol.replicate<DockedAt>();
    protocol.to_clients<Bell>();
    client.reset();
    server.reset();
    guest = {};
    replica.emplace(WorldOptions{.capacity = 0});
    server.emplace(*world, protocol);
    client.emplace(*replica, protocol);
    guest = server->connect();
  }

  /// It writes through C's streams, as those of C++ would swallow a failure.
  static const std::filesystem::path& design(int toll) {
    static const std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("fleet-" + std::to_string(getpid()) + ".json");
    std::FILE* file = std::fopen(path.c_str(), "w");
    std::fprintf(file, R"({"format": 2, "entities": [{"name": "Harbour", "prefab": true,
      "children": [{"name": "quay"}], "components": {"fleet::Port": {"toll": %d}}},
      {"name": "Dover", "base": "Harbour"}]})",
                 toll);
    std::fclose(file);
    return path;
  }

  void launch() {
    for (int number = 0; number < 24; ++number) {
      const Entity ship =
          world->spawn(net::Replicated{}, Berth{static_cast<float>(number), 0},
                       Ship{number, std::string(20, static_cast<char>('a' + (number % 3)))});
      world->set_name(ship, "a ship with a long name " + std::to_string(ship.bits()));
      number % 2 == 0 ? world->link<DockedAt>(ship, world->lookup("Dover")) : void();
    }
  }

  void exchange() {
    server->update();
    for (const std::span<const std::byte> packet : server->packets(guest)) {
      static_cast<void>(client->receive(packet));
    }
    client->update();
    for (const std::span<const std::byte> packet : client->packets()) {
      static_cast<void>(server->receive(guest, packet));
    }
  }

  std::vector<std::function<void()>> steps() {
    const auto tick = [&] { pipeline->run(1); };
    const auto search = [&] { require_found(); };
    const auto send = [&] { exchange(); };
    return {
        [&] { world.emplace(WorldOptions{.capacity = 0}); },
        [&] { follow(); },
        [&] { add_systems(); },
        [&] { connect(); },
        [&] { world->lookup("Dover") ? void() : void(scene = *load_json_file(*world, design(1))); },
        [&] { launch(); },
        search,
        send,
        tick,
        [&] { checkpoint(*world, past, {.pipelines = {&*pipeline}}); },
        [&] { server->broadcast(Bell{std::string(30, 'c')}); },
        tick,
        send,
        [&] {
          design(2);
          *reload_json_file(*world, scene);
        },
        [&] { bytes = save(*world, {.pipelines = {&*pipeline}}); },
        [&] {
          (void)world->query(*parse_query(*world, "fleet::Ship, fleet::DockedAt($this, $p)"))
              .count();
        },
        [&] { world->destroy(world->lookup("Dover")); },
        tick,
        search,
        [&] { rollback(*world, past, {.pipelines = {&*pipeline}}); },
        search,
        send,
        [&] { *load(*world, bytes, {.pipelines = {&*pipeline}}); },
        tick,
        [&] { outcome = checksum(*world); }};
  }

  /// What the indexes, the join and the names give is what a search of all entities gives.
  void require_found() {
    std::size_t flagged = 0;
    std::size_t in_port = 0;
    std::size_t near = 0;
    const std::string flag(20, 'a');
    const std::vector<Entity> ships = world->query<With<Ship>>().entities();
    for (const Entity ship : ships) {
      flagged += world->get<Ship>(ship).flag == flag ? 1U : 0U;
      in_port += world->targets<DockedAt>(ship).size();
      near += world->get<Berth>(ship).x <= 10 ? 1U : 0U;
      require(world->name(ship).empty() || world->lookup(world->name(ship)) == ship,
              "a name leads elsewhere");
    }
    space->update();
    space->within(Berth{}, 10, [&](Entity /*ship*/) { --near; });
    require(by_flag->all(flag).size() == flagged && ranking->between(0, 99).size() == ships.size(),
            "an index is wrong");
    require(near == 0 && docked.count() == in_port, "a Spatial or a join is wrong");
  }

  /// The replica must catch up, on a new connection if its own was closed.
  void require_replicated() {
    for (int round = 0; round < 40; ++round) {
      exchange();
      if (server->connection(guest).phase == net::Phase::closed) {
        server->disconnect(guest);
        guest = server->connect();
      }
    }
    const auto ships = world->query<const Ship, const Berth>();
    require(replica->query<With<Ship>>().count() == ships.count(), "the replica has other ships");
    ships.each([&](Entity one, const Ship& ship, const Berth& berth) {
      const Entity copy = client->local(one);
      require(replica->get<Ship>(copy).number == ship.number &&
                  replica->get<Berth>(copy).x == berth.x,
              "the replica is out of date");
    });
  }

  void require_consistent() {
    try {
      world->flush();
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): one that had been put off.
    }
    if (guest.number != 0) {
      require_found();
      require_replicated();
    }
  }

  std::optional<World> world;
  std::optional<World> replica;
  std::optional<Pipeline> pipeline;
  std::optional<Index<&Ship::flag>> by_flag;
  std::optional<SortedIndex<&Ship::number>> ranking;
  std::optional<Spatial<Berth, With<Ship>>> space;
  Query<const Ship, Via<DockedAt, const Port>> docked;
  std::optional<net::Server> server;
  std::optional<net::Client> client;
  net::ClientId guest;
  LoadedScene scene;
  Checkpoint past;
  std::vector<std::byte> bytes;
  std::uint64_t outcome = 0;
};

} // namespace fleet
