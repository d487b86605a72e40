#pragma once

#include "components.hpp"
#include "grid.hpp"
#include "resources.hpp"

#include <muster/muster.hpp>

#include <vector>

// A system's parameters are all that it can reach, so these lines say who reads and writes what.
// From them the pipeline works out the order, and which systems can overlap.

namespace skirmish {

using muster::Added;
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
struct Regiment {
  std::uint8_t army;
  Vec2 centre;
  Vec2 reach;
  Ammo ammo;
  std::size_t size;
};

Field field_for(std::size_t units);

/// A prefab of a squad for each army and ammunition.
struct Barracks {
  std::array<std::array<Entity, 3>, army_count> squads;
};

/// Puts new soldiers at their posts.
void deploy(Query<Position, const Post, Weapon, Added<Soldier>> recruits);
void disband(Query<With<Squad>> squads, muster::Links<const ChildOf> tree,
             ParallelCommands commands);

/// Draws up the armies, and from then on takes stock of them.
class Marshal {
public:
  Marshal(const Field& field, Random random) : field_(field), random_(random) {}

  void prepare();
  void initialize(muster::World& world);
  static void execute(Query<const Health> units, Res<Tally> tally);

private:
  Field field_;
  Random random_;
  std::vector<Regiment> regiments_;
};

/// Counts the fallen, and runs a task for each army that replaces them.
class Quartermaster {
public:
  static void initialize(muster::Tasks tasks, Res<const Field> field, Res<Tally> tally,
                         Res<Random> random, Res<const Barracks> barracks, Commands commands);
  static void execute(Reader<Death> deaths, Res<Tally> tally);
};

} // namespace skirmish
