#pragma once

// A small world with a value of each kind, for the tests of the explorer and of its page.

#include <muster/remote.hpp>

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <variant>

namespace harbour {

using muster::Entity;

enum class Rig : std::uint8_t { sloop, ketch, brig };

struct Position {
  float x = 0;
  float y = 0;
};
struct Drift {
  static constexpr muster::Traits traits{.layout = muster::Layout::fields};
  float x = 0;
  double y = 0;
};
struct Ship {
  Rig rig = Rig::sloop;
  std::uint8_t crew = 4;
  bool armed = false;
  std::string motto{};
  muster::Ref escort{};
};
struct Ledger {
  static constexpr muster::Traits traits{.storage = muster::Storage::sparse};
  std::uint64_t serial = 0;
  std::int64_t debt = 0;
  double risk = 0;
};
struct Hold {
  std::vector<std::int32_t> crates{};
  std::set<std::int32_t> seals{};
  std::map<std::string, float> prices{};
  std::optional<float> ballast{};
  std::variant<std::int32_t, std::string> flag{};
};
struct Moored {};
struct Sunk {};
struct Owes {
  static constexpr muster::LinkTraits link{.many = true};
  std::int32_t coins = 0;
};
struct Tide {
  double height = 0;
  muster::Ref pilot{};
};

inline constexpr std::string_view hostile_text = "=1+1,\"<img src=x onerror=alert(1)>";

struct Harbour {
  explicit Harbour(const muster::WorldOptions& options = {}) : world(options) {
    world.declare<Position, Drift, Ship, Ledger, Hold, Moored, Sunk, Owes, Tide>();
    world.set_name(fleet, "Fleet");
    world.set_name(valiant, "Valiant");
    world.set_name(gun, "fore");
    world.set_name(raider, "Raider");
    world.set_name(hostile, hostile_text);
    world.link<muster::ChildOf>(valiant, fleet);
    world.link<muster::ChildOf>(gun, valiant);
    world.link(raider, valiant, Owes{7});
    world.set_resource(Tide{1.5, valiant});
    world.set_name(dinghy, "Dinghy");
    world.make_prefab(dinghy);

    pipeline.add("sail", [](muster::Query<Position, const Drift> ships) {
      ships.each([](Position& place, const Drift& drift) { place.x += drift.x; });
    });
    pipeline.add("ebb", [](muster::Res<Tide> tide) { tide->height += 0.25; });
  }

  muster::World world;
  muster::Pipeline pipeline{world, {.profile = true}};
  Entity fleet = world.spawn();
  Entity valiant =
      world.spawn(Position{1, 2}, Drift{0.5F, 3}, Ship{Rig::ketch, 12, true, "Onward"},
                  Ledger{UINT64_MAX, INT64_MIN, std::numeric_limits<double>::infinity()},
                  Hold{{5, 6}, {1, 9}, {{"rum", 2.5F}}});
  Entity gun = world.spawn(Position{0, 40});
  Entity raider =
      world.spawn(Position{-30, 10}, Ship{.rig = Rig::brig, .escort = valiant}, Moored{});
  Entity hostile = world.spawn(Position{30, -20}, Ship{.motto = std::string(hostile_text)});
  Entity dinghy = world.spawn(Position{}, Ship{});
};

} // namespace harbour
