#pragma once

#include "components.hpp"
#include "grid.hpp"
#include "resources.hpp"

#include <muster/muster.hpp>

// A system's parameters are all that it can reach, so these lines say who reads and writes what.

namespace skirmish {

using muster::Commands;
using muster::Entity;
using muster::Query;
using muster::Res;
using muster::Time;
using muster::With;
using muster::Without;

// movement.cpp
void survey(Grid::Units units, Res<Grid> grid);
void seek(Query<const Position, const Soldier, Velocity, Target, Without<Frozen>> units,
          Res<const Grid> grid, Time time);
void move(Query<Position, const Velocity, Without<Frozen>> movers, Time time);

// combat.cpp
void shoot(Query<const Position, const Target, Weapon, Without<Frozen>> archers,
           Query<const Position, With<Soldier>> enemies, Res<Tally> tally, Commands commands,
           Time time);
void hit(Query<Shot> shots, Query<Health> victims, Commands commands, Time time);
void burn(Query<Burning, Health> burning, Commands commands, Time time);
void thaw(Query<Frozen> frozen, Commands commands, Time time);

// armies.cpp
Field field_for(std::size_t units);
void deploy(muster::World& world);
void die(Query<const Health, const Soldier> units, Res<Tally> tally, Commands commands);
void reinforce(Res<const Field> field, Res<Tally> tally, Res<Random> random, Commands commands);

} // namespace skirmish
