#include "model.hpp"

#include "property.hpp"
#include "support.hpp"

// Plays random calls on a world and on a Model, and compares everything that can be seen.

namespace test {
namespace {

template <Storage Where> struct Tag {
  static constexpr Traits traits{.storage = Where};
  explicit Tag(int /*value*/ = 0) {}
  static constexpr int value = 0;
};

using Types = std::tuple<Number<Storage::table>, Number<Storage::bitmap>, Number<Storage::sparse>,
                         Counted<Storage::table>, Counted<Storage::bitmap>,
                         Counted<Storage::sparse>, Tag<Storage::table>, Frozen>;
constexpr int type_count = std::tuple_size_v<Types>;
template <int N> using Nth = std::tuple_element_t<N, Types>;

template <class T> T make(int value) {
  if constexpr (std::is_empty_v<T>) {
    return T();
  } else {
    return T{value};
  }
}
template <class T> int read(const T& component) {
  if constexpr (std::is_empty_v<T>) {
    return 0;
  } else {
    return component.value;
  }
}

/// Calls `f.operator()<T>(number)` for each type.
template <class F> void for_each_type(F f) {
  [&]<int... N>(std::integer_sequence<int, N...>) {
    (f.template operator()<Nth<N>>(N), ...);
  }(std::make_integer_sequence<int, type_count>{});
}

/// The queries under test, each with the rule that it should follow.
template <class F> void for_each_query(World& world, F f) {
  using E = const ModelEntity&;
  f(0, world.query<With<Nth<0>>>(), [](E e) { return e.enabled && e.offers(0); });
  f(1, world.query<With<Nth<1>>, Without<Nth<3>, Frozen>>(),
    [](E e) { return e.enabled && e.offers(1) && !e.has(3) && !e.has(7); });
  f(2, world.query<AnyOf<Nth<2>, Nth<6>, Nth<4>>, Without<Nth<5>>>(),
    [](E e) { return e.enabled && (e.offers(2) || e.offers(6) || e.offers(4)) && !e.has(5); });
  f(3, world.query<With<Frozen>, IncludeDisabled>(), [](E e) { return e.has(7); });
  f(4, world.query<Without<Nth<0>>>(), [](E e) { return e.enabled && !e.has(0); });
}
constexpr int query_count = 5;

enum class Verb : std::uint8_t {
  spawn,
  spawn_many,
  clone,
  destroy,
  destroy_later,
  enable_entity,
  add,
  set,
  remove,
  enable,
  count
};

struct Call {
  Verb verb;
  int target; ///< Picks among all handles so far, dead ones too.
  int type;
  int value;
  int query; ///< If it names one, and the verb has a batch form, the call is a batch edit.
};

enum class Way : std::uint8_t { at_once, in_loop, commands, count };
enum class Upkeep : std::uint8_t { none, flush, compact, clear };

struct Round {
  Way way;
  std::vector<Call> calls;
  Upkeep upkeep;
};

std::ostream& operator<<(std::ostream& out, const Round& round) {
  out << "\nway " << int(round.way) << ", upkeep " << int(round.upkeep) << ':';
  for (const Call& call : round.calls) {
    out << " {" << int(call.verb) << ' ' << call.target << ' ' << call.type << ' ' << call.value
        << ' ' << call.query << '}';
  }
  return out;
}

template <class Enum> rc::Gen<Enum> any_of() {
  return rc::gen::cast<Enum>(below(int(Enum::count)));
}

rc::Gen<Round> rounds() {
  const auto call = rc::gen::construct<Call>(any_of<Verb>(), below(1000), below(type_count),
                                             below(100), below(6 * query_count));
  return rc::gen::construct<Round>(
      any_of<Way>(), rc::gen::scale(0.3, rc::gen::container<std::vector<Call>>(call)),
      rc::gen::weightedElement<Upkeep>(
          {{16, Upkeep::none}, {10, Upkeep::flush}, {5, Upkeep::compact}, {1, Upkeep::clear}}));
}

class Game {
public:
  Game(bool stable_rows, bool hooks)
      : world_({.capacity = 0, .stable_rows = stable_rows, .memory = &memory_}), hooks_(hooks) {
    pipeline_.add("play", [this](World&, Commands commands) { play_calls(commands, commands); });
    if (hooks) {
      follow_by_hooks();
    }
  }

  void play(const Round& round) {
    round_ = &round;
    expected_error_.reset();
    const std::optional<Errc> error = code_of([&] {
      if (round.way == Way::commands) {
        pipeline_.run(0);
      } else if (round.way == Way::in_loop) {
        in_loop(world_, [&] { play_calls(world_); });
      } else {
        play_calls(world_);
      }
    });
    RC_ASSERT(error == expected_error_);
    keep_up(round.upkeep);
    compare();
  }

private:
  // The queue is applied in call order, so the model can take each call when it is made.
  template <class Target, class... Via> void play_calls(Target& target, Via... commands) {
    const Model before = model_;
    for (const Call& call : round_->calls) {
      const Entity entity = handles_[handles_.size() - 1 - (call.target % handles_.size())];
      std::optional<Errc> expected;
      const std::optional<Errc> error = code_of([&] {
        if (call.query < query_count && call.verb >= Verb::add) {
          batch_edit(call, commands...);
        } else if (call.verb >= Verb::add) {
          expected = edit_model(entity, call);
          edit_component(target, entity, call);
        } else {
          edit_entity(target, entity, call, expected, commands...);
        }
      });
      if (round_->way == Way::at_once) {
        RC_ASSERT(error == expected);
      } else {
        RC_ASSERT(!error);
        expected_error_ = expected == Errc::missing_component ? expected : expected_error_;
      }
    }
    if (round_->way != Way::at_once) {
      for (const auto& [entity, state] : before.entities) {
        RC_ASSERT(observe(entity) == state);
      }
    }
  }

  void adopt(Entity entity, const std::optional<ModelEntity>& state) {
    RC_ASSERT(issued_.insert(entity).second);
    handles_.push_back(entity);
    if (state) {
      model_.entities[entity] = *state;
    }
  }

  template <class Target, class... Via>
  void edit_entity(Target& target, Entity entity, const Call& call, std::optional<Errc>& expected,
                   Via... commands) {
    ModelEntity* state = model_.find(entity);
    const int value = call.value;
    if (call.verb == Verb::spawn) {
      adopt(target.spawn(Nth<0>{value}, Nth<4>(value), Nth<5>(value)),
            ModelEntity{{{0, {value}}, {4, {value}}, {5, {value}}}});
    } else if (call.verb == Verb::spawn_many) {
      for (const Entity made : target.spawn_many(value, Nth<0>{value}, Nth<1>{value})) {
        adopt(made, ModelEntity{{{0, {value}}, {1, {value}}}});
      }
    } else if (call.verb == Verb::clone) {
      expected = state == nullptr ? std::optional(Errc::dead_entity) : std::nullopt;
      adopt(target.clone(entity), state != nullptr ? std::optional(*state) : std::nullopt);
    } else if (call.verb == Verb::destroy && call.query < query_count) {
      with_matches(
          call, [&](const auto& query) { query.destroy_all(commands...); },
          [&](Entity match) { model_.entities.erase(match); });
    } else if (call.verb == Verb::destroy) {
      model_.entities.erase(entity);
      target.destroy(entity);
    } else if (call.verb == Verb::destroy_later) {
      model_.doomed.insert(entity);
      target.destroy_later(entity);
    } else {
      expected = edit_model(entity, call);
      target.enable(entity, value % 2 == 0);
    }
  }

  std::optional<Errc> edit_model(Entity entity, const Call& call) {
    ModelEntity* state = model_.find(entity);
    if (state == nullptr) {
      return Errc::dead_entity;
    }
    if (call.verb == Verb::enable_entity) {
      state->enabled = call.value % 2 == 0;
    } else if (call.verb == Verb::add) {
      state->values.try_emplace(call.type);
    } else if (call.verb == Verb::set) {
      state->values[call.type].value = call.type < 6 ? call.value : 0;
    } else if (call.verb == Verb::remove) {
      state->values.erase(call.type);
    } else if (state->has(call.type)) {
      state->values[call.type].enabled = call.value % 2 == 0;
    } else {
      return Errc::missing_component;
    }
    return std::nullopt;
  }

  template <class Target> void edit_component(Target& target, Entity entity, const Call& call) {
    for_each_type([&]<class T>(int type) {
      if (type != call.type) {
        return;
      }
      if (call.verb == Verb::add) {
        target.template add<T>(entity);
      } else if (call.verb == Verb::set) {
        target.set(entity, make<T>(call.value));
      } else if (call.verb == Verb::remove) {
        target.template remove<T>(entity);
      } else {
        target.template enable<T>(entity, call.value % 2 == 0);
      }
    });
  }

  template <class... Via> void batch_edit(const Call& call, Via... commands) {
    const auto edit = [&](const auto& query) {
      for_each_type([&]<class T>(int type) {
        if (type != call.type) {
          return;
        }
        if (call.verb == Verb::add) {
          query.template add_all<T>(commands...);
        } else if (call.verb == Verb::set) {
          query.set_all(commands..., make<T>(call.value));
        } else if (call.verb == Verb::remove) {
          query.template remove_all<T>(commands...);
        } else {
          query.template enable_all<T>(commands..., call.value % 2 == 0);
        }
      });
    };
    with_matches(call, edit, [&](Entity match) { edit_model(match, call); });
  }

  void with_matches(const Call& call, const auto& on_world, const auto& on_model) {
    for_each_query(world_, [&](int number, const auto& query, auto rule) {
      if (number == call.query) {
        on_world(query);
        std::ranges::for_each(model_matches(rule), on_model);
      }
    });
  }

  Entities model_matches(const std::function<bool(const ModelEntity&)>& rule) const {
    Entities matches;
    for (const auto& [entity, state] : model_.entities) {
      if (rule(state)) {
        matches.push_back(entity);
      }
    }
    return matches;
  }

  void keep_up(Upkeep upkeep) {
    if (upkeep == Upkeep::flush) {
      world_.flush();
      for (const Entity entity : std::exchange(model_.doomed, {})) {
        model_.entities.erase(entity);
      }
    } else if (upkeep == Upkeep::compact) {
      world_.compact({.min_bytes = 0});
    } else if (upkeep == Upkeep::clear) {
      world_.clear({.events = hooks_});
      model_ = {};
    }
  }

  void follow_by_hooks() {
    for_each_type([&]<class T>(int type) {
      world_.on_add<T>([this, type](Entity entity, const T& value) {
        RC_ASSERT(heard_values_.emplace(std::pair(entity, type), read(value)).second);
      });
      world_.on_set<T>([this, type](Entity entity, const T& value) {
        heard_values_.at({entity, type}) = read(value);
      });
      world_.on_remove<T>([this, type](Entity entity, const T& value) {
        RC_ASSERT(heard_values_.at({entity, type}) == read(value));
        heard_values_.erase({entity, type});
      });
    });
    for_each_query(world_, [&](int number, const auto& query, auto /*rule*/) {
      std::set<Entity>& heard = heard_matches_[number];
      query.on_enter([&heard](Entity entity) { RC_ASSERT(heard.insert(entity).second); });
      query.on_exit([&heard](Entity entity) { RC_ASSERT(heard.erase(entity) == 1U); });
    });
  }

  ModelEntity observe(Entity entity) const {
    ModelEntity seen{{}, world_.enabled(entity)};
    for_each_type([&]<class T>(int type) {
      if (const T* value = world_.try_get<T>(entity)) {
        seen.values[type] = {read(*value), world_.enabled<T>(entity)};
      }
    });
    return seen;
  }

  void compare() {
    RC_ASSERT(world_.size() == model_.entities.size());
    RC_ASSERT(world_.memory().total == memory_.bytes);
    std::map<std::pair<Entity, int>, int> values;
    std::size_t witnesses = 0;
    for (const Entity entity : handles_) {
      const ModelEntity* state = model_.find(entity);
      const ModelEntity seen = observe(entity);
      RC_ASSERT(world_.alive(entity) == (state != nullptr));
      RC_ASSERT(seen == (state != nullptr ? *state : ModelEntity{{}, false}));
      for (const auto& [type, value] : seen.values) {
        values[{entity, type}] = value.value;
        witnesses += type >= 3 && type < 6 ? 1 : 0;
      }
    }
    RC_ASSERT(Witness::living.size() == witnesses);
    RC_ASSERT(!hooks_ || heard_values_ == values);
    for_each_query(world_, [&](int number, const auto& query, auto rule) {
      const Entities expected = model_matches(rule);
      compare_query(query, expected);
      RC_ASSERT(!hooks_ || std::ranges::equal(heard_matches_[number], expected));
    });
    compare_data_terms();
  }

  void compare_query(const auto& query, const Entities& expected) {
    RC_ASSERT(sorted_matches(query) == expected);
    RC_ASSERT(query.count() == expected.size());
    Entities by_rows;
    Entities by_chunks;
    query.each([&](Entity entity) { by_rows.push_back(entity); });
    query.each_chunk(
        [&](auto chunk) { std::ranges::copy(chunk.entities(), std::back_inserter(by_chunks)); });
    RC_ASSERT(by_rows == query.entities() && by_chunks == by_rows);
    for (const Entity entity : handles_) {
      RC_ASSERT(query.contains(entity) == std::ranges::binary_search(expected, entity));
    }
  }

  void compare_data_terms() {
    const auto offered = [&]<class T>(Entity entity) {
      return world_.enabled<T>(entity) ? world_.try_get<T>(entity) : nullptr;
    };
    for (auto [entity, a, b, c] : world_.query<Nth<1>, Optional<Nth<3>>, Optional<Nth<2>>>()) {
      RC_ASSERT(&a == offered.operator()<Nth<1>>(entity));
      RC_ASSERT(b == offered.operator()<Nth<3>>(entity));
      RC_ASSERT(c == offered.operator()<Nth<2>>(entity));
    }
    world_.query<Optional<Nth<1>>>().each_chunk([&](auto chunk) {
      for (std::size_t row = 0; row < chunk.size(); ++row) {
        const auto column = chunk.template column<Nth<1>>();
        RC_ASSERT((column.empty() ? nullptr : &column[row]) ==
                  offered.template operator()<Nth<1>>(chunk.entities()[row]));
      }
    });
  }

  CheckedMemory memory_;
  World world_;
  Pipeline pipeline_{world_, {.flush = false}};
  bool hooks_;
  Model model_;
  Entities handles_{Entity{}};
  std::set<Entity> issued_;
  const Round* round_ = nullptr;
  std::optional<Errc> expected_error_;
  std::map<std::pair<Entity, int>, int> heard_values_;
  std::array<std::set<Entity>, query_count> heard_matches_;
};

class ModelTest : public testing::TestWithParam<std::tuple<bool, bool>> {};

TEST_P(ModelTest, TheWorldAgreesWithPlainMaps) {
  const auto [stable_rows, hooks] = GetParam();
  EXPECT_TRUE(check_property([stable = stable_rows, with_hooks = hooks] {
    const auto game_rounds = *rc::gen::container<std::vector<Round>>(rounds());
    Game game(stable, with_hooks);
    for (const Round& round : game_rounds) {
      game.play(round);
    }
  }));
}

INSTANTIATE_TEST_SUITE_P(StableRowsAndHooks, ModelTest,
                         testing::Combine(testing::Bool(), testing::Bool()));

} // namespace
} // namespace test
