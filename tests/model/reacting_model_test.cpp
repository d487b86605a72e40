#include "model/property.hpp"
#include "support.hpp"

// Plays random calls, and compares what readers at random rates are told with plain bookkeeping.

namespace test {
namespace {

struct Likes {
  static constexpr LinkTraits link{.many = true, .symmetric = true};
};

template <Storage Where> class ReactingGame {
  struct Value {
    static constexpr Traits traits{.storage = Where};
    int number = 0;
    Ref aim{};
  };
  struct Row {
    std::optional<int> value{};
    Entity aim{};
    bool frozen = false;
    Entity parent{};
    Entities children{};
    Entities likes{};
    [[nodiscard]] bool matches() const { return value && !frozen; }
  };
  /// What happened since one reader last looked.
  struct Since {
    std::set<Entity> added, changed, left, matched;
    std::vector<std::pair<Entity, int>> removed;
  };
  struct Readers {
    explicit Readers(World& world)
        : added(world.query<Added<Value>>()),
          edited(world.query<Changed<Value>, Not<Added<Value>>>()),
          watch(world.watch<const Value, Without<Frozen>>()), removed(world.removed<Value>()) {}
    Query<Added<Value>> added;
    Query<Changed<Value>, Not<Added<Value>>> edited;
    Watch<const Value, Without<Frozen>> watch;
    Removed<Value> removed;
    Since since;
  };

public:
  ReactingGame() {
    limits_of(world_).stamp = 40;
    world_.declare<Value>();
  }

  void step() {
    const Entity one = pick();
    const Entity other = pick();
    const int action = *below(20);
    if (action < 2 || !one) {
      spawn(other);
    } else if (action < 10) {
      in_loop(world_, [&] { edit(action, one, other); });
    } else if (action < 13) {
      relink(action, one, other);
    } else if (action < 16) {
      write_all(action == 13);
    } else if (action == 16) {
      *below(2) == 0 ? world_.flush() : void(world_.compact({.min_bytes = 0}));
    } else {
      check_readers(readers_[static_cast<std::size_t>(action - 17)]);
      check_rows();
    }
  }

private:
  Entity pick() {
    return rows_.empty() ? Entity{}
                         : std::next(rows_.begin(), *below(static_cast<int>(rows_.size())))->first;
  }
  void note(std::set<Entity> Since::* list, Entity entity) {
    std::ranges::for_each(readers_,
                          [&](Readers& readers) { (readers.since.*list).insert(entity); });
  }

  void spawn(Entity aim) {
    for (const Entity entity :
         world_.spawn_many(static_cast<std::size_t>(*below(50)), Value{0, aim})) {
      rows_[entity] = {0, aim};
      note(&Since::added, entity);
    }
  }

  void lose_value(Entity entity) {
    Row& row = rows_.at(entity);
    for (Readers& readers : readers_) {
      if (row.value) {
        readers.since.removed.emplace_back(entity, *row.value);
        readers.since.left.insert(entity);
      }
    }
    row.value.reset();
    row.aim = {};
  }

  void kill(Entity entity) {
    for (const Entity child : Entities(rows_.at(entity).children)) {
      kill(child);
    }
    lose_value(entity);
    rows_.erase(entity);
    for (auto& [other, row] : rows_) {
      std::erase(row.children, entity);
      std::erase(row.likes, entity);
      if (row.aim == entity) {
        row.aim = {};
        note(&Since::changed, other);
      }
    }
  }

  void edit(int action, Entity entity, Entity other) {
    Row& row = rows_.at(entity);
    if (action == 2) {
      world_.destroy(entity);
      kill(entity);
    } else if (action == 3) {
      world_.remove<Value>(entity);
      lose_value(entity);
    } else if (action < 6) {
      row.frozen ? world_.remove<Frozen>(entity) : world_.add<Frozen>(entity);
      row.frozen = !row.frozen;
      note(&Since::left, entity);
    } else if (action < 8) {
      world_.has<Health>(entity) ? world_.remove<Health>(entity) : world_.add<Health>(entity);
    } else {
      const Value value{++serial_, other};
      row.value&& action == 8 ? void(world_.get_mut<Value>(entity) = value)
                              : world_.set(entity, value);
      note(row.value ? &Since::changed : &Since::added, entity);
      row.value = value.number;
      row.aim = other;
    }
  }

  void relink(int action, Entity from, Entity to) {
    Row& row = rows_.at(from);
    if (action == 10) {
      const bool liked = std::erase(row.likes, to) + std::erase(rows_.at(to).likes, from) != 0;
      liked ? world_.unlink<Likes>(from, to) : world_.link<Likes>(from, to);
      if (!liked) {
        row.likes.push_back(to);
        from != to ? rows_.at(to).likes.push_back(from) : void();
      }
      return;
    }
    Entity above = to;
    while (above && above != from) {
      above = rows_.at(above).parent;
    }
    RC_ASSERT(code_of([&] { world_.link<ChildOf>(from, to); }).has_value() == (above == from));
    if (above != from && row.parent != to) {
      row.parent ? void(std::erase(rows_.at(row.parent).children, from)) : void();
      rows_.at(row.parent = to).children.push_back(from);
    }
  }

  void write_all(bool frozen_only) {
    const auto write = [&](Entity entity, Value& value) {
      rows_.at(entity).value = value.number = ++serial_;
      note(&Since::changed, entity);
    };
    if (frozen_only) {
      world_.query<Value, With<Frozen>>().each(write);
    } else {
      *below(3) == 0 ? world_.query<Value, With<Health>>().each(write) : void();
    }
  }

  void check_readers(Readers& readers) {
    const Since since = std::exchange(readers.since, {});
    std::array<Entities, 5> expected; // Added, edited, entered, exited, changed.
    for (const auto& [entity, row] : rows_) {
      const bool added = since.added.contains(entity);
      const bool changed = since.changed.contains(entity);
      if (row.value && (added || changed)) {
        expected[added ? 0 : 1].push_back(entity);
      }
      if (row.matches()) {
        readers.since.matched.insert(entity);
        if (!since.matched.contains(entity) || changed || since.left.contains(entity)) {
          expected[since.matched.contains(entity) ? 4 : 2].push_back(entity);
        }
      }
    }
    std::ranges::set_difference(since.matched, readers.since.matched,
                                std::back_inserter(expected[3]));
    const WatchReport changes = readers.watch.read();
    std::array seen{readers.added.entities(), readers.edited.entities(), list_of(changes.entered),
                    list_of(changes.exited), list_of(changes.changed)};
    std::ranges::for_each(seen, std::ranges::sort);
    RC_ASSERT(seen == expected);
    readers.added.advance();
    readers.edited.advance();
    RC_ASSERT(
        std::ranges::equal(readers.removed.read(), since.removed, {}, [](const auto& removal) {
          return std::pair(removal.entity, removal.value.number);
        }));
  }

  void check_rows() {
    RC_ASSERT(world_.size() == rows_.size());
    std::map<Entity, Entities> referrers;
    for (const auto& [entity, row] : rows_) {
      referrers[row.aim].push_back(entity);
    }
    for (const auto& [entity, row] : rows_) {
      RC_ASSERT(Entity(row.value ? world_.get<Value>(entity).aim : Ref()) == row.aim);
      RC_ASSERT(list_of(world_.referrers(entity)) == referrers[entity]);
      RC_ASSERT(world_.target<ChildOf>(entity) == row.parent);
      RC_ASSERT(list_of(world_.sources<ChildOf>(entity)) == row.children);
      RC_ASSERT(list_of(world_.targets<Likes>(entity)) == row.likes);
      RC_ASSERT(world_.has<Likes>(entity) == !row.likes.empty());
    }
    std::set<Entity> passed{Entity{}};
    world_.query<>().each_parents_first([&](Entity entity) {
      RC_ASSERT(passed.contains(rows_.at(entity).parent) && passed.insert(entity).second);
    });
    RC_ASSERT(passed.size() == rows_.size() + 1);
  }

  CheckedMemory memory_;
  World world_{{.memory = &memory_}};
  std::array<Readers, 3> readers_{Readers(world_), Readers(world_), Readers(world_)};
  std::map<Entity, Row> rows_;
  int serial_ = 0;
};

SUITE_FOR_EACH_STORAGE(ReactingModel);

TYPED_TEST(ReactingModel, ReadersAtAnyRateAgreeWithPlainBookkeepingAcrossClockWraps) {
  EXPECT_TRUE(check_property([] {
    ReactingGame<TypeParam::storage> game;
    for (int step = 0; step < 120; ++step) {
      game.step();
    }
  }));
}

} // namespace
} // namespace test
