#pragma once

#include "components.hpp"
#include "grid.hpp"
#include "resources.hpp"

#include <muster/muster.hpp>

#include <vector>

// A system's parameters are all that it can reach, so these lines say who reads and writes what.
// From them the pipeline works out the order, and which systems can overlap.

namespace skirmish {

using muster::CommandsFor;
using muster::Create;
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
void survey(Grid::Units units, Scoped<Grid> grid);
void seek(Query<const Position, const Soldier, Velocity, Target, Without<Frozen>> units,
          Scoped<const Grid> grid, Time time);
void move(Query<Position, const Velocity, Without<Frozen>> movers, Time time);

// combat.cpp
void shoot(Query<const Position, const Target, Weapon, Without<Frozen>> archers,
           Query<const Position, With<Soldier>> enemies, Res<Tally> tally,
           ParallelCommands commands, Time time);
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
  using Recruits = CommandsFor<Create<Position>, Create<Velocity>, Create<Soldier>, Create<Health>,
                               Create<Weapon>, Create<Target>>;

  static void initialize(muster::Tasks tasks, Res<const Field> field, Res<Tally> tally,
                         Res<Random> random, Recruits recruits);
  static void execute(Reader<Death> deaths, Res<Tally> tally);
};

} // namespace skirmish
