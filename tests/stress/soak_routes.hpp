#pragma once

// A script for a world of about twenty entities, in which every route to a change meets every
// other: hooks that edit, transient state, Refs, links, streaming, loads and rollbacks. The world
// is small so that all of it can be compared after each step.

#include "soak_routes_edits.hpp"
#include "soak_routes_saves.hpp"

namespace routes {

class Script : State {
public:
  explicit Script(std::uint64_t seed) : State(seed) {
    queued_.add("edit", [this](Commands commands) { edit_several(commands); });
    pipeline.add("count", [](Query<Tally> query) {
      query.par_each([](Tally& one) { ++one.number; }, {.grain = 4});
    });
    pipeline.add("choose", [this](Res<Goal> shared, Scoped<Goal> own) {
      shared->target = own->target = chosen_;
    });
    pipeline.add("strike", [this](Commands commands) { commands.destroy(victim_); });
    pipeline.add("compare", [this](World& /*world*/) {
      traps_.catch_up();
      compare();
      expect_flush();
    });
  }

  void play(std::uint64_t count) {
    while (done < count) {
      ++done;
      take_a_step(below(32));
      traps_.catch_up();
      compare();
    }
  }

  std::uint64_t done = 0;

private:
  void take_a_step(unsigned choice) {
    if (choice < 7) {
      edit_in_some_way(choice % 3);
    } else if (choice < 9) {
      prune();
    } else if (choice < 11) {
      write_and_destroy();
    } else if (choice < 14) {
      write_through_kept_references();
    } else if (choice < 15) {
      tick();
    } else if (choice < 16) {
      below(2) == 0 ? flush() : void(world.compact({.min_bytes = 0}));
    } else if (choice < 19) {
      saves_.remember();
    } else if (choice < 21) {
      saves_.go_back();
    } else if (choice < 24) {
      saves_.unload_regions();
    } else if (choice < 28) {
      saves_.load_or_release_region();
    } else {
      saves_.use_backup();
    }
  }

  template <class Target> void edit_several(Target& target) {
    Edits<Target> edits(*this, target);
    for (unsigned left = 1 + below(16); left > 0; --left, ++done) {
      edits.make_one();
      traps_.catch_up();
    }
  }

  void edit_in_some_way(unsigned way) {
    if (way == 0) {
      edit_several(world);
    } else if (way == 1) {
      queued_.run(0);
    } else {
      bool first = true;
      world.query<With<Tally>>().each(
          [&] { std::exchange(first, false) ? edit_several(world) : void(); });
    }
  }

  /// The model takes each call at once, so the loop must visit just those that are alive in it.
  void prune() {
    const auto query = world.query<With<Tally>>();
    const Entities rows = query.entities();
    auto next = rows.begin();
    const auto skip_the_dead = [&] {
      next = std::find_if(next, rows.end(), [&](Entity entity) { return model.alive(entity); });
    };
    Edits<World> edits(*this, world);
    query.each_flexible([&](Entity entity) {
      skip_the_dead();
      require(next != rows.end() && *next++ == entity);
      if (const unsigned choice = below(16); choice < 8) {
        choice == 0 ? edits.destroy(pick()) : edits.make_one();
        ++done;
      }
    });
    skip_the_dead();
    require(next == rows.end());
  }

  void write_and_destroy() {
    const Value value = some_value();
    for (unsigned left = 1 + below(4); left > 0; --left) {
      Write(*this, value, false).make();
    }
    below(3) == 0 ? Edits<World>(*this, world).destroy(value.target) : void();
  }

  /// Only a flush has to see such writes, but a save or checkpoint before it must hold them.
  void write_through_kept_references() {
    const Value value = some_value();
    const unsigned choice = below(8);
    const auto destroy_target = [&] {
      Edits<World>(*this, world).destroy(value.target);
      traps_.catch_up();
    };
    choice == 0 ? destroy_target() : void();
    for (unsigned left = 1 + below(4); left > 0; --left) {
      Write(*this, value, true).make();
    }
    choice == 1 ? destroy_target() : void();
    choice > 5 ? saves_.remember() : void();
    flush();
    choice == 2 ? destroy_target() : void();
  }

  /// A flush applies the calls of hooks between one destroy and the next. The model takes them
  /// at the end, so hooks edit only if there is a single destroy.
  void expect_flush() {
    traps_.armed = model.doomed.size() < 2;
    model.flush();
  }

  void flush() {
    expect_flush();
    world.flush();
    traps_.armed = true;
    traps_.catch_up();
  }

  void tick() {
    chosen_ = pick();
    victim_ = below(2) == 0 ? chosen_ : Entity{};
    for (const Entity entity : model.living()) {
      model.count_up(entity);
    }
    model.resources[world_goal].target = model.resources[pipeline_goal].target = chosen_;
    model.destroy(victim_);
    pipeline.run(1);
    traps_.armed = true;
  }

  Traps traps_{*this};
  Saves saves_{*this, traps_};
  Pipeline queued_{world, {.flush = false}};
  Entity chosen_; ///< The next tick points both goals at it.
  Entity victim_; ///< The next tick destroys it.
};

} // namespace routes
