#pragma once

#include "components.hpp"
#include "grid.hpp"
#include "resources.hpp"

#include <muster/muster.hpp>

#include <vector>

// A system's parameters are all that it can reach, so these lines say who reads and writes what.
// From them the pipeline works out the order, and which systems can overlap.

namespace skirmish {

using muster::ChildOf;
using muster::Commands;
using muster::CommandsFor;
using muster::Entity;
using muster::ParallelCommands;
using muster::Query;
using muster::Reader;
using muster::Res;
using muster::Scoped;
using muster::Time;
using muster::With;
using muster::Without;
using muster::Writer;

struct Hit {
  Entity victim;
  Ammo ammo;
};

struct Death {
  std::uint8_t army;
};

// movement.cpp
void locate(Query<const Position, const Square> units, Query<Square> squares,
            Scoped<const Grid> grid);
void survey(Grid::Moves moves, Scoped<Grid> grid);
void seek(Query<const Position, const Soldier, Velocity, const Target, Without<Frozen>> units,
          Query<Target> targets, Grid::Places places, Scoped<const Grid> grid, Time time);
void move(Query<Position, const Velocity, Without<Frozen>> movers, Time time);

// combat.cpp
void shoot(Query<const Position, const Target, Weapon, Without<Frozen>> archers,
           Grid::Places enemies, Res<Tally> tally, ParallelCommands commands, Time time);
void fly(Query<Shot> shots, Writer<Hit> hits, ParallelCommands commands, Time time);
void burn(Query<Burning, Health> burning, ParallelCommands commands, Time time);
void thaw(Query<Frozen> frozen, ParallelCommands commands, Time time);
void wound(Reader<Hit> hits, Query<Health> victims, CommandsFor<Burning, Frozen> commands);
void die(Query<const Health, const Soldier> units, Writer<Death> deaths, ParallelCommands commands);

// armies.cpp
Field field_for(std::size_t units);

/// For each army, a prefab of a squad for each kind of soldier.
struct Barracks {
  std::array<std::vector<Entity>, army_count> squads;
};

// Added<Soldier> would not do: after a load, everything counts as added.
using Recruits = Query<Position, const Post, Weapon, With<Recruit>>;
void take_posts(Recruits recruits);
void deploy(Recruits recruits, CommandsFor<Recruit> commands);
void disband(Query<With<Squad>> squads, muster::LinksOf<const ChildOf> tree,
             ParallelCommands commands);

/// Draws up the armies, and from then on takes stock of them.
class Marshal {
public:
  explicit Marshal(std::size_t units) : units_(units) {}

  void prepare();
  void initialize(muster::World& world) const;
  static void execute(Query<const Health> units, Res<Tally> tally);

private:
  std::size_t units_;
  std::vector<Post> posts_;
};

/// Counts the fallen, and runs a task for each army that replaces them.
class Quartermaster {
public:
  static void initialize(muster::Tasks tasks, Res<const Field> field, Res<Tally> tally,
                         Res<Random> random, Res<const Barracks> barracks, Commands commands);
  static void execute(Reader<Death> deaths, Res<Tally> tally, Res<const Field> field);
};

} // namespace skirmish
