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
    : world_({.capacity = settings.units, .threads = settings.threads}),
      pipeline_(world_, {.stages = {"fight", "reckon"},
                         .ordering = muster::Ordering::data_flow,
                         .fixed_step = static_cast<double>(tick_seconds),
                         .profile = true}) {
  world_.declare<Target>();
  const Field& field = world_.set_resource(field_for(settings.units));
  world_.set_resource(Random(~settings.seed));
  world_.set_resource(Tally{});
  pipeline_.set_resource(Grid(field.size));

  // Positions lead to velocities and back, so data flow alone cannot say where a tick starts.
  pipeline_.add("deploy", deploy);
  pipeline_.add("locate", locate);
  pipeline_.add("survey", survey, {.after = "locate"});
  pipeline_.add("seek", seek, {.after = "survey"});
  pipeline_.add("move", move, {.after = "seek"});
  pipeline_.add("shoot", shoot);
  pipeline_.add("fly", fly);
  pipeline_.add("burn", burn,
                {.run_if = [](Query<With<Burning>> alight) { return alight.count() > 0; }});
  pipeline_.add("thaw", thaw);

  pipeline_.add("wound", wound, {.stage = "reckon"});
  pipeline_.add("die", die, {.stage = "reckon"});
  pipeline_.add("disband", disband, {.stage = "reckon", .every = 30});
  pipeline_.add("marshal", Marshal(field, Random(settings.seed)), {.stage = "reckon", .every = 10});
  pipeline_.add("reinforce", Quartermaster(),
                {.stage = "reckon", .after = muster::readers_of<Health>});
  pipeline_.initialize();
}

void Battle::tick() { pipeline_.run(tick_seconds); }

std::uint64_t Battle::checksum() {
  using muster::Optional;
  Digest digest;
  digest.add(tally().mean_health);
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
