#include "support.hpp"

#include <muster/states.hpp>
#include <muster/timers.hpp>

#include <limits>

namespace test::flow {

enum class Mode : std::uint8_t { menu, playing, paused };
struct Ping {
  int number = 0;
};

Log drained(Log& log) { return std::exchange(log, {}); }

TEST(States, ChangeBetweenTicksWithTheirSystemsAndEntities) {
  World world;
  Pipeline pipeline{world};
  Log log;
  const State<Mode> mode = add_state(pipeline, Mode::menu);
  Entity button;
  on_enter(pipeline, Mode::menu, [&](Commands commands) {
    button = commands.spawn(EndsWith{Mode::menu});
    log.emplace_back("enter menu");
  });
  on_exit(pipeline, Mode::menu, [&](Query<const EndsWith<Mode>> ending, State<const Mode> state) {
    log.push_back("exit menu " + std::to_string(ending.count()) +
                  (state.get() == Mode::menu ? "" : " late"));
  });
  on_enter(pipeline, Mode::playing, [&] { log.emplace_back("enter playing"); });
  pipeline.add("start", [](State<Mode> state, Time time) {
    time.tick == 1 ? state.set(Mode::playing) : void();
  });
  pipeline.add("menu", [&] { log.emplace_back("menu"); }, {.run_if = in_state(Mode::menu)});
  pipeline.add("game", [&] { log.emplace_back("game"); },
               {.run_if = in_state(Mode::playing, Mode::paused)});
  const Entity level = world.spawn(EndsWith{Mode::playing});

  pipeline.run(1);
  pipeline.run(1);
  EXPECT_EQ(drained(log), (Log{"enter menu", "menu", "menu"}));
  EXPECT_EQ(mode.get(), Mode::menu);
  pipeline.run(1);
  EXPECT_EQ(drained(log), (Log{"exit menu 2", "enter playing", "game"}));
  EXPECT_FALSE(world.alive(button));
  mode.set(Mode::menu);
  mode.set(Mode::playing);
  pipeline.run(1);
  EXPECT_EQ(drained(log), Log{"game"});
  EXPECT_TRUE(world.alive(level));
  EXPECT_ERROR(bad_argument, add_state(pipeline, Mode::menu));
}

TEST(States, ChangeBetweenTheStepsOfOneRunAndWhileTimeStandsStill) {
  World world;
  Pipeline pipeline{world, {.fixed_step = 1}};
  const State<Mode> mode = add_state(pipeline, Mode::menu);
  std::vector<Mode> seen;
  pipeline.add("go", [&](State<Mode> state) {
    seen.push_back(state.get());
    state.set(Mode::playing);
  });
  on_enter(pipeline, Mode::paused, [&] { pipeline.set_speed(0); });
  on_exit(pipeline, Mode::paused, [&] { pipeline.set_speed(1); });
  pipeline.run(2);
  mode.set(Mode::paused);
  pipeline.run(5);
  EXPECT_EQ(seen, (std::vector{Mode::menu, Mode::playing}));
  mode.set(Mode::menu);
  pipeline.run(1);
  EXPECT_EQ(seen.size(), 3U);
}

TEST(States, APauseEndsTheRunInWhichItStarts) {
  World world;
  Pipeline pipeline{world, {.fixed_step = 1}};
  add_state(pipeline, Mode::playing);
  pipeline.add("pause", [](State<Mode> state) { state.set(Mode::paused); });
  on_enter(pipeline, Mode::paused, [&] { pipeline.set_speed(0); });
  pipeline.run(4.5F);
  pipeline.run(1);
  EXPECT_EQ(pipeline.clock().tick, 1U);
  EXPECT_EQ(pipeline.alpha(), 0.5F);
}

TEST(States, MisuseIsNamed) {
  World world;
  std::optional<Pipeline> pipeline(std::in_place, world);
  EXPECT_ERROR(missing_resource, State<Mode>(*pipeline));
  pipeline->add("needy", [](State<Mode>) {});
  EXPECT_MENTIONS(error_of([&] { pipeline->run(1); }), "add_state");
  const State<Mode> mode = add_state(*pipeline, Mode::menu);
  on_exit(*pipeline, Mode::menu, [] { throw std::range_error("no"); }, "stubborn");
  pipeline->run(1);
  mode.set(Mode::paused);
  EXPECT_THROW(pipeline->run(1), std::range_error);
  EXPECT_EQ(mode.get(), Mode::paused);
  EXPECT_TRUE(pipeline->try_remove("stubborn"));
  world.spawn(Health{});
  EXPECT_ERROR(during_iteration,
               world.query<Health>().par_each([&](Health&) { mode.set(Mode::menu); }));
  pipeline.reset();
  EXPECT_ERROR(disposed, mode.set(Mode::menu));
}

TEST(Timers, SendTheirEventsInTheOrderOfTheirTimes) {
  World world;
  Pipeline pipeline{world};
  std::vector<int> heard;
  pipeline.add("hear", [&](Reader<Ping> pings) {
    heard.clear();
    std::ranges::transform(pings.read(), std::back_inserter(heard), &Ping::number);
  });
  const Timers timers{pipeline};
  const TimerId beat = timers.emit_every(0.1, Ping{1});
  const TimerId late = timers.emit_after(0.25, Ping{2});
  EXPECT_TRUE(timers.cancel(timers.emit_after(0, Ping{3})));
  pipeline.run(0.1F);
  EXPECT_EQ(heard, std::vector{1});
  EXPECT_NEAR(timers.remaining(late).value(), 0.15, 1e-5);
  pipeline.run(0.3F);
  EXPECT_EQ(heard, (std::vector{1, 2, 1, 1}));
  EXPECT_FALSE(timers.remaining(late));
  EXPECT_FALSE(timers.cancel(late));

  pipeline.set_speed(0);
  pipeline.run(9);
  EXPECT_TRUE(heard.empty());
  pipeline.set_speed(2);
  pipeline.run(0.1F);
  EXPECT_EQ(heard.size(), 2U);
  pipeline.run(1e30F);
  EXPECT_LE(heard.size(), 65'537U);
  EXPECT_TRUE(timers.cancel(beat));
  EXPECT_ERROR(bad_argument, timers.emit_after(-1, Ping{}));
  EXPECT_ERROR(bad_argument, timers.emit_every(0, Ping{}));
  EXPECT_ERROR(bad_argument, timers.emit_after(std::numeric_limits<double>::quiet_NaN(), Ping{}));
  EXPECT_ERROR(bad_argument, pipeline.set_speed(-1));
}

TEST(Timers, SendEventsOfRunTimeTypes) {
  World world;
  Pipeline pipeline{world};
  const RuntimeType gong = RuntimeType::define({.name = "Gong"}, {{"note", std::string()}});
  const Timers timers{pipeline};
  EXPECT_ERROR(undeclared, timers.emit_after(1, RuntimeValue(gong)));
  world.declare(gong);
  RuntimeReader gongs = world.reader(gong);
  timers.emit_every(1, RuntimeValue(gong).set("note", std::string("low")));
  timers.emit_after(1.5, RuntimeValue(gong).set("note", std::string("high")));
  pipeline.run(2);
  std::vector<std::string> heard;
  for (const ValueView event : gongs.read()) {
    heard.push_back(event.get<std::string>("note"));
  }
  EXPECT_EQ(heard, (std::vector<std::string>{"low", "high", "low"}));
}

TEST(Timers, AWholeNumberOfStepsIsThatManyTicks) {
  for (const int rate : {10, 30, 60, 144}) {
    World world;
    Pipeline pipeline{world, {.fixed_step = 1.0 / rate}};
    std::vector<std::uint64_t> ticks;
    pipeline.add("start", [](Timers timers, Time time) {
      time.tick == 0 ? void(timers.emit_every(1, Ping{})) : void();
    });
    pipeline.add("hear", [&](Reader<Ping> pings, Time time) {
      ticks.insert(ticks.end(), pings.read().size(), time.tick);
    });
    for (int tick = 0; tick <= 3 * rate; ++tick) {
      pipeline.run(1.0F / static_cast<float>(rate));
    }
    const auto second = static_cast<std::uint64_t>(rate);
    EXPECT_EQ(ticks, (std::vector{second, 2 * second, 3 * second}));
  }
}

TEST(Sets, ShareAnOrderAConditionAndASwitch) {
  World world;
  Pipeline pipeline{world};
  Log log;
  bool fighting = true;
  const auto add = [&](const char* name, const SystemOptions& options) {
    pipeline.add(name, [&log, name] { log.emplace_back(name); }, options);
  };
  add("draw", {.after = "combat"});
  pipeline.add_set("combat",
                   {.after = "input", .run_if = [&] { return log.emplace_back("?"), fighting; }});
  pipeline.add_set("slow", {.every = 2, .set = "combat"});
  add("heal", {.after = "shoot", .set = "slow"});
  add("shoot", {.set = "combat"});
  add("input", {});
  EXPECT_EQ(pipeline.order(), (Log{"input", "shoot", "heal", "draw"}));
  const auto tick = [&] { return pipeline.run(1), drained(log); };
  EXPECT_EQ(tick(), (Log{"input", "?", "shoot", "heal", "draw"}));
  EXPECT_EQ(tick(), (Log{"input", "?", "shoot", "draw"}));
  fighting = false;
  EXPECT_EQ(tick(), (Log{"input", "?", "draw"}));
  fighting = true;
  pipeline.enable("combat", false);
  EXPECT_EQ(tick(), (Log{"input", "draw"}));
  EXPECT_TRUE(pipeline.enabled("shoot"));

  EXPECT_ERROR(cycle, add("odd", {.after = "draw", .set = "combat"}));
  EXPECT_ERROR(bad_argument, add("lost", {.set = "peace"}));
  EXPECT_ERROR(bad_argument, pipeline.add_set("draw"));
  pipeline.remove("combat");
  EXPECT_FALSE(pipeline.has("slow"));
  EXPECT_EQ(tick(), (Log{"draw", "input"}));
}

struct Medic {
  Query<Health> units;
  Res<const Ping> dose;
};
struct Ward {
  Medic medic;
  Time time;
  Commands commands;
};

TEST(ParameterGroups, GiveWhatTheirMembersWouldAndOrderTheSystem) {
  World world;
  world.set_resource(Ping{2});
  const Entity unit = world.spawn(Health{1});
  Pipeline pipeline{world};
  pipeline.add("report", [] {}, {.after = writers_of<Health>});
  pipeline.add("heal", [](const Ward& ward) {
    ward.medic.units.each([&](Health& health) {
      health.points += ward.medic.dose->number * static_cast<int>(ward.time.delta);
    });
    ward.commands.spawn();
  });
  pipeline.run(1);
  pipeline.run(10);
  EXPECT_EQ(world.get<Health>(unit).points, 23);
  EXPECT_EQ(world.size(), 3U);
  EXPECT_EQ(pipeline.order(), (Log{"heal", "report"}));
}

TEST(ReportingEdits, SayWhetherTheyDidAnything) {
  World world;
  const Entities units = world.spawn_many(5000, Health{});
  EXPECT_TRUE(world.try_remove<Health>(units[0]));
  EXPECT_FALSE(world.has<Health>(units[0]));
  EXPECT_FALSE(world.try_remove<Health>(units[0]));
  std::ranges::for_each(units, [&](Entity unit) { world.destroy_later(unit); });
  world.destroy(units[1]);
  EXPECT_FALSE(world.try_remove<Health>(units[1]));
  EXPECT_EQ(world.flush_and_count(), 4999U);
  EXPECT_EQ(world.flush_and_count(), 0U);
  world.reserve<Health>(5000);
  EXPECT_TRUE(world.shrink_and_report<Health>());
  EXPECT_FALSE(world.shrink_and_report<Health>());

  Pipeline pipeline{world};
  int runs = 0;
  EXPECT_FALSE(pipeline.try_replace("one", [] {}));
  pipeline.add("one", [] {});
  EXPECT_TRUE(pipeline.try_replace("one", [&] { ++runs; }));
  pipeline.run(1);
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(pipeline.try_remove("one"));
  EXPECT_FALSE(pipeline.try_remove("one"));
}

TEST(Hooks, ClearRunsThemAsADestroyOfEachEntityWould) {
  const auto log_of = [](bool clears) {
    World world;
    Log log;
    const auto note = [&](const char* what, Entity entity) {
      log.push_back(what + std::to_string(world.get<Health>(entity).points));
    };
    const Entities units{world.spawn(Health{1}, Frozen{}), world.spawn(Health{2}, Frozen{})};
    world.query<With<Health>>().on_exit(
        [&](Entity entity) { log.push_back("exit " + std::to_string(entity.index())); });
    world.on_remove<Frozen>([&](Entity entity, const Frozen&) { note("frozen ", entity); });
    world.on_remove<Health>([&](Entity entity, const Health&) { note("health ", entity); });
    clears ? world.clear({.events = true}) : (world.destroy(units[1]), world.destroy(units[0]));
    return log;
  };
  EXPECT_EQ(log_of(true), log_of(false));
  EXPECT_EQ(log_of(true),
            (Log{"frozen 2", "health 2", "exit 1", "frozen 1", "health 1", "exit 0"}));
}

} // namespace test::flow
