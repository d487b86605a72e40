#pragma once

// The game whose fifth tick the samples format-2-session.* hold. It must not change.

#include <muster/json.hpp>
#include <muster/states.hpp>
#include <muster/timers.hpp>

namespace watchtower {

using namespace muster;

enum class Watch : std::uint8_t { day, night };
struct Guard {
  int alarms = 0;
  int rounds = 0;
};
struct Alarm {
  int loudness = 0;
};
struct Log {
  int changes = 0;
};

struct Game {
  Game() {
    world.declare<Guard, Alarm, Log>();
    add_state(pipeline, Watch::day);
    pipeline.set_resource(Log{});
    pipeline.add("listen", [](Query<Guard> guards, Reader<Alarm> alarms) {
      for (const Alarm& alarm : alarms.read()) {
        guards.each([&](Guard& guard) { guard.alarms += alarm.loudness; });
      }
    });
    pipeline.add("note", [](Query<Changed<Guard>> changed, Scoped<Log> log, Writer<Alarm> alarms) {
      log->changes += static_cast<int>(changed.count());
      alarms.emit({log->changes % 3});
    });
    pipeline.add("patrol",
                 [](Query<Guard> guards, State<Watch> watch) {
                   guards.each(
                       [&](Guard& guard) { guard.rounds += watch.get() == Watch::day ? 1 : 9; });
                   watch.set(watch.get() == Watch::day ? Watch::night : Watch::day);
                 },
                 {.every = 3});
  }

  void begin() {
    const Entity tower = world.spawn();
    world.set_name(tower, "Tower");
    for (const char* name : {"north", "south"}) {
      const Entity guard = world.spawn(Guard{});
      world.link<ChildOf>(guard, tower);
      world.set_name(guard, name);
    }
    Timers(pipeline).emit_every(4, Alarm{100});
    run(5);
  }
  void run(int ticks) {
    for (; ticks > 0; --ticks) {
      pipeline.run(1);
    }
  }

  World world;
  Pipeline pipeline{world};
};

} // namespace watchtower
