// Built twice. The second build has another Mana, and other code.

#include "reloaded.hpp"

#include <muster/snapshot.hpp>
#include <muster/timers.hpp>

using namespace muster;

struct Mana {
#if BUILD == 1
  std::int16_t points = 0;
  std::vector<std::string> spells{};
  Ref patron{};
#else
  Ref patron{};
  std::vector<std::string> spells{};
  double regrowth = 0.5;
  std::int64_t points = 0;
#endif
};
struct Aura {
  static constexpr Traits traits{.storage = BUILD == 1 ? Storage::sparse : Storage::bitmap,
                                 .retained = true};
  std::string colour;
};
struct Wand {
  static constexpr Traits traits{.layout = Layout::fields};
  int length = 0;
  int charge = 0;
};
struct Teaches {
  static constexpr LinkTraits link{.many = true};
  std::string subject;
};
struct Sparks {
  static constexpr Traits traits{.transient = true};
  std::unique_ptr<int> count;
};
struct Weather {
  std::string sky;
};
struct Cast {
  std::string words;
};
struct Undeclared {
  int number = 0;
};

namespace {

RuntimeType luck_type() { return RuntimeType::define({.name = "Luck"}, {{"coins", 7}}); }

Task heal_later(Query<Mana, Health> mages) {
  co_await frames(1'000);
  mages.each([](Mana& /*mana*/, Health& health) { health.points = 0; });
}

struct Regrow {
  void execute(Query<Mana, Health> mages, Writer<Cast> casts, Writer<Shout> shouts,
               Removed<Health> /*fallen*/, Scoped<Weather> /*weather*/, Tasks tasks) {
    mages.each([](Mana& mana, Health& health) {
      mana.points += BUILD;
      ++health.points;
    });
    casts.emit({std::string(40, 'c')});
    shouts.emit({std::string(40, 's')});
    tasks.start(heal_later(mages));
  }
  void finalize(Res<Diary> diary) { diary->lines.emplace_back("finalized"); }
};

} // namespace

void attach(World& world, Pipeline& pipeline) {
  world.declare<Health, Diary, Mana, Aura, Wand, Teaches, Sparks, Weather, ChildOf>();
  world.declare(luck_type());
  if (const Result<void> adopted = adopt_types(world); !adopted) {
    throw Error(adopted.error());
  }
  if (!world.has_resource<Diary>()) {
    world.set_resource(Diary{});
  }
  static const Reader<Cast> outlives_the_detach = world.reader<Cast>();
  world.exclusive<Sparks, Asleep>();
  world.require<Diary, Sparks>();
  world.forbid<With<Wand>, Without<Health>>("a wand needs a hand");
  world.on_add<Health>([&world](Entity /*entity*/, const Health& /*health*/) {
    world.resource<Diary>().lines.emplace_back("hook " + std::to_string(BUILD));
  });
  pipeline.set_resource(Weather{std::string(40, 'w')});
  Timers(pipeline).emit_every(1e6, Cast{std::string(40, 't')});
  pipeline.add("regrow", Regrow(), {.run_if = [](Reader<Cast> /*casts*/) { return true; }});
}

void populate(World& world, Entity patron) {
  world.set_resource(Weather{std::string(40, 'r')});
  world.set_resource(Undeclared{});
  const RuntimeType luck = world.type("Luck");
  world.on<Shout>(patron, [](const Shout& shout) { return shout.words == "plugin"; });
  world.on<Cast>(patron, [](const Cast& /*cast*/) {});
  for (std::int16_t number = 0; number < 100; ++number) {
    Mana mana;
    mana.points = number;
    mana.spells = {"short", std::string(40, 'x')};
    mana.patron = patron;
    const Entity mage = world.spawn(Health{number}, mana, Wand{number, 1}, Aura{"blue"},
                                    Sparks{std::make_unique<int>()});
    world.add(mage, luck);
    world.link(patron, mage, Teaches{"lore"});
    world.enable<Wand>(mage, number % 2 == 0);
    if (number % 10 == 0) {
      world.link<ChildOf>(mage, patron);
    }
    if (number == 99) {
      world.destroy(mage);
    }
  }
}

void describe(World& world, Entity entity, std::string& text) {
  text = world.resource<Weather>().sky.substr(0, 2) + ' ' + world.get<Aura>(entity).colour;
  if (const Mana* mana = world.try_get<Mana>(entity)) {
    text += ' ' + std::to_string(mana->points) + ' ' + mana->spells.at(0) +
            (mana->patron ? " sworn" : " free");
    text += ' ' + std::to_string(world.get<Wand>(entity).length) +
            (world.enabled<Wand>(entity) ? " on " : " off ");
    text += std::to_string(world.get(entity, world.type("Luck").field<int>("coins")));
  }
  for (const Entity teacher : world.sources<Teaches>(entity)) {
    text += ' ' + world.get<Teaches>(teacher, entity).subject;
  }
}

void set_undeclared(World& world, Entity entity, bool on) {
  on ? world.add<Undeclared>(entity) : world.remove<Undeclared>(entity);
}

void detach(World& world) { detach_plugin(world); }
