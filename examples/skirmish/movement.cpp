#include "systems.hpp"

namespace skirmish {
namespace {

constexpr float marching_speed = 14;
constexpr std::uint64_t ticks_between_looks = 8;

} // namespace

void survey(Grid::Units units, Scoped<Grid> grid) { grid->rebuild(units); }

void seek(Query<const Position, const Soldier, Velocity, Target, Without<Frozen>> units,
          Scoped<const Grid> grid, Time time) {
  units.par_each([&](Entity entity, const Position& place, const Soldier& soldier,
                     Velocity& velocity, Target& target) {
    // Units take turns to look around, which spreads the searches over the ticks.
    if ((entity.index() + time.tick) % ticks_between_looks != 0) {
      return;
    }
    target.enemy = grid->nearest(soldier.enemy(), place);
    Random whim(entity.bits() + (time.tick << 40));
    const Vec2 stray{whim.between(-0.5F, 0.5F), whim.between(-0.5F, 0.5F)};
    const float eagerness = target.enemy ? 0.2F : 1;
    const Vec2 heading = (grid->way_to(soldier.enemy(), place) * eagerness) + grid->pressure(place);
    velocity = {(heading + stray) * marching_speed};
  });
}

// Units and shots alike. The step is captured by value, so it stays in a register.
void move(Query<Position, const Velocity, Without<Frozen>> movers, Time time) {
  movers.par_each([step = time.delta](Position& place, const Velocity& velocity) {
    place.x += velocity.x * step;
    place.y += velocity.y * step;
  });
}

} // namespace skirmish
