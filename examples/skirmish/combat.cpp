#include "systems.hpp"

namespace skirmish {
namespace {

constexpr float reload_time = 1.2F;
constexpr float shot_speed = 50;
constexpr float arrow_damage = 14;
constexpr float other_damage = 4;
constexpr float fire_damage_per_second = 10;
constexpr Burning set_alight{2.5F};
constexpr Frozen frozen_solid{1.5F};

} // namespace

void shoot(Query<const Position, const Target, Weapon, Without<Frozen>> archers,
           Query<const Position, With<Soldier>> enemies, Res<Tally> tally, Commands commands,
           Time time) {
  archers.each([&](const Position& place, const Target& target, Weapon& weapon) {
    weapon.reloading -= time.delta;
    if (weapon.reloading > 0 || !target.enemy || !enemies.contains(target.enemy)) {
      return;
    }
    weapon.reloading = reload_time;
    const Vec2 path = enemies.get<Position>(target.enemy) - place;
    commands.spawn(place, Velocity{path.direction() * shot_speed},
                   Shot{target.enemy, path.length() / shot_speed, weapon.ammo});
    ++tally->shots;
  });
}

void hit(Query<Shot> shots, Query<Health> victims, Commands commands, Time time) {
  shots.each([&](Entity entity, Shot& shot) {
    shot.flight_left -= time.delta;
    if (shot.flight_left > 0) {
      return;
    }
    commands.destroy(entity);
    if (!victims.contains(shot.target)) {
      return;
    }
    victims.get_mut<Health>(shot.target).points -=
        shot.ammo == Ammo::arrow ? arrow_damage : other_damage;
    // Commands apply in call order, so of fire and frost the later one stays.
    if (shot.ammo == Ammo::fire) {
      commands.remove<Frozen>(shot.target);
      commands.set(shot.target, set_alight);
    } else if (shot.ammo == Ammo::frost) {
      commands.remove<Burning>(shot.target);
      commands.set(shot.target, frozen_solid);
    }
  });
}

void burn(Query<Burning, Health> burning, Commands commands, Time time) {
  burning.each([&](Entity entity, Burning& fire, Health& health) {
    health.points -= fire_damage_per_second * time.delta;
    fire.seconds_left -= time.delta;
    if (fire.seconds_left <= 0) {
      commands.remove<Burning>(entity);
    }
  });
}

void thaw(Query<Frozen> frozen, Commands commands, Time time) {
  frozen.each([&](Entity entity, Frozen& ice) {
    ice.seconds_left -= time.delta;
    if (ice.seconds_left <= 0) {
      commands.remove<Frozen>(entity);
    }
  });
}

} // namespace skirmish
