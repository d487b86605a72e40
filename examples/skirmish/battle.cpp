#include "battle.hpp"

#include "systems.hpp"

#include <bit>

namespace skirmish {
namespace {

constexpr float tick_seconds = 1.0F / 30;

class Digest {
public:
  void add(std::uint64_t number) { value = mix(value + number + 1); }
  void add(float number) { add(std::uint64_t{std::bit_cast<std::uint32_t>(number)}); }

  std::uint64_t value = 0;
};

} // namespace

Battle::Battle(const Settings& settings)
    : world_({.capacity = settings.units}), pipeline_(world_, {.profile = true}) {
  const Field& field = world_.set_resource(field_for(settings.units));
  world_.set_resource(Grid(field.size));
  world_.set_resource(Random(settings.seed));
  world_.set_resource(Tally{});
  deploy(world_);

  pipeline_.add("survey", survey);
  pipeline_.add("seek", seek);
  pipeline_.add("move", move);
  pipeline_.add("shoot", shoot);
  pipeline_.add("hit", hit);
  pipeline_.add("burn", burn);
  pipeline_.add("thaw", thaw);
  pipeline_.add("die", die);
  pipeline_.add("reinforce", reinforce);
}

void Battle::tick() { pipeline_.run(tick_seconds); }

std::uint64_t Battle::checksum() {
  using muster::Optional;
  Digest digest;
  for (auto [entity, place, health, fire, ice] :
       world_.query<const Position, Optional<const Health>, Optional<const Burning>,
                    Optional<const Frozen>>()) {
    digest.add(entity.bits());
    digest.add(place.x);
    digest.add(place.y);
    digest.add(health != nullptr ? health->points : 0);
    digest.add(fire != nullptr ? fire->seconds_left : 0);
    digest.add(ice != nullptr ? ice->seconds_left : 0);
  }
  return digest.value;
}

} // namespace skirmish
