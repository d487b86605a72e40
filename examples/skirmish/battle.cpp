#include "battle.hpp"

#include "systems.hpp"

#include <muster/json.hpp>

#include <stdexcept>

namespace skirmish {
namespace {

constexpr std::string_view default_scene =
#include "armies.json.inc"
    ;
constexpr float widest_field = 30'000;

// A Result that has failed throws its error when its value is asked for.
void set_up(muster::World& world, const Settings& settings) {
  world.declare<Position, Velocity, Soldier, Health, Weapon, Target, Regiment, Recruit, Squad, Post,
                Square, Shot, Burning, Frozen>();
  world.declare<Field, Random, Tally, Barracks, muster::PipelineClock>();
  if (!settings.load.empty()) {
    static_cast<void>(*load_file(world, settings.load));
    if (!world.has_resource<Field>()) {
      throw std::runtime_error(settings.load + " is not a battle");
    }
  } else {
    world.set_resource(field_for(settings.units));
    world.set_resource(Random(settings.seed));
    world.set_resource(Tally{});
    world.set_resource(Barracks{});
    world.set_resource(muster::PipelineClock{});
    static_cast<void>(*(settings.scene.empty() ? load_json(world, default_scene)
                                               : load_json_file(world, settings.scene)));
    if (world.query<Regiment>().count() == 0) {
      throw std::runtime_error(settings.scene + " has no entity with a Regiment");
    }
  }
  if (const Vec2 size = world.resource<Field>().size;
      !(size.x > 0 && size.y > 0 && size.x < widest_field && size.y < widest_field)) {
    throw std::runtime_error("the size of the field is out of range");
  }
}

} // namespace

Battle::Battle(const Settings& settings)
    : world_({.capacity = settings.units, .threads = settings.threads}),
      pipeline_(world_, {.stages = {"fight", "reckon"},
                         .ordering = muster::Ordering::data_flow,
                         .fixed_step = static_cast<double>(tick_seconds),
                         .profile = true}) {
  set_up(world_, settings);
  pipeline_.set_clock(world_.resource<muster::PipelineClock>());
  pipeline_.set_resource(Grid(world_.resource<Field>().size));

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
  pipeline_.add("marshal", Marshal(settings.units), {.stage = "reckon", .every = 10});
  pipeline_.add("reinforce", Quartermaster(),
                {.stage = "reckon", .after = muster::readers_of<Health>});
  pipeline_.initialize();
}

void Battle::tick() {
  pipeline_.run(tick_seconds);
  world_.set_resource(pipeline_.clock()); // So that a save has it.
}

void Battle::save(const std::string& path) {
  if (const muster::Result<void> saved = save_file(world_, path, {.compression = 1}); !saved) {
    throw muster::Error(saved.error());
  }
}

std::uint64_t Battle::checksum() const { return muster::checksum(world_); }

} // namespace skirmish
