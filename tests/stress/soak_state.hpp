#pragma once

// A world beside its model, and the comparison of the two.

#include "soak_finders.hpp"

#include <random>
#include <set>

namespace soak {

class State {
public:
  explicit State(std::uint64_t seed)
      : random(seed),
        world({.capacity = 0, .threads = 1U << below(3), .stable_rows = below(4) == 0}) {
    world.declare<Plain, Flag, Text, Split, Kept, Aim, Name, Spot, Idle, Busy, Likes, Wed, Score>();
    world.declare(mana_type);
    world.exclusive<Idle, Busy>();
    world.require<Aim, Name, Flag>();
    world.set_resource(Score{});
    world.on_add<Split>([this](Entity /*entity*/, const Split& /*value*/) { ++splits; });
    world.on_remove<Split>([this](Entity /*entity*/, const Split& /*value*/) { --splits; });
  }

  unsigned below(std::size_t bound) { return static_cast<unsigned>(random() % bound); }

  /// Mostly a live one.
  Entity pick() {
    const unsigned at = below(handles.size());
    const Entity entity = handles[at];
    if (entity && !model.things.contains(entity) && below(2) == 0) {
      handles[at] = handles.back();
      handles.pop_back();
    }
    return entity;
  }

  template <class Test> std::vector<Entity> expected(Test test) const {
    std::vector<Entity> entities;
    for (const auto& [entity, thing] : model.things) {
      test(thing) ? entities.push_back(entity) : void();
    }
    std::ranges::sort(entities);
    return entities;
  }

  void compare() {
    std::unordered_map<Entity, std::size_t> aimed_at;
    std::size_t alive = 0;
    for (const auto& [entity, thing] : model.things) {
      ++aimed_at[thing.has(aim) ? thing.target : Entity{}];
      alive += thing.alive ? 1 : 0;
    }
    require(world.size() == alive && world.resource<Score>().value == model.score);
    for (const auto& [entity, thing] : model.things) {
      require(world.alive(entity) == thing.alive &&
              world.enabled(entity) == (thing.alive && thing.enabled));
      require(world.referrers(entity).size() == (thing.alive ? aimed_at[entity] : 0));
      compare_values(entity, thing);
      compare_links(entity, thing);
    }
    for (const Entity entity : handles) {
      require(model.things.contains(entity) ||
              (!world.alive(entity) && !world.has<Plain>(entity) && !world.has<Kept>(entity)));
    }
    compare_query(world.query<const Plain, Without<Busy>>(), [](const Thing& thing) {
      return thing.visible() && thing.offers(plain) && !thing.has(busy);
    });
    compare_query(world.query<AnyOf<Text, Split>, IncludeDisabled>(), [](const Thing& thing) {
      return !thing.has(prefab) && (thing.has(text) || thing.has(split));
    });
    compare_query(world.query<With<Kept>>(), [](const Thing& thing) {
      return thing.enabled && !thing.has(prefab) && thing.offers(kept);
    });
    compare_query(world.query(QuerySpec().with(mana_type)),
                  [](const Thing& thing) { return thing.visible() && thing.offers(mana); });
    require(splits == count_splits());
    finders_.compare(model, static_cast<int>(below(1000)));
  }

  [[nodiscard]] std::size_t count_splits() const {
    return expected([](const Thing& thing) { return thing.has(split); }).size();
  }

  void compare_readers() {
    compare_query(window_, [](const Thing& thing) {
      return thing.visible() && thing.offers(plain) && thing.changed;
    });
    window_.advance();
    for (auto& [entity, thing] : model.things) {
      thing.changed = false;
    }

    const WatchReport report = watch_.read();
    require(std::ranges::all_of(report.exited,
                                [&](Entity entity) { return watched_.erase(entity) == 1; }));
    require(std::ranges::all_of(report.changed,
                                [&](Entity entity) { return watched_.contains(entity); }));
    require(std::ranges::all_of(report.entered,
                                [&](Entity entity) { return watched_.insert(entity).second; }));
    require(std::ranges::equal(watched_, expected([](const Thing& thing) {
                                 return thing.visible() && thing.offers(flag) && !thing.has(idle);
                               })));

    for (const Removal<Text>& removal : removed_.read()) {
      model.removed_texts -= read(world, removal.value) + 1;
    }
    require(model.removed_texts == 0);
    require(std::ranges::equal(reader_.read(), std::exchange(signals, {}), {}, &Signal::value));
  }

  std::mt19937_64 random;
  std::size_t splits = 0; ///< As the hooks count them.
  World world;
  const RuntimeType mana_type =
      RuntimeType::define({.name = "Mana", .storage = Storage::bitmap}, {{"value", 0}});
  const FieldOf<int> mana_value = mana_type.field<int>("value");
  Model model;
  std::vector<Entity> handles{Entity{}};
  std::vector<int> signals;

private:
  void compare_query(const auto& query, bool (*test)(const Thing&)) const {
    std::vector<Entity> entities = query.entities();
    std::ranges::sort(entities);
    require(entities == expected(test) && query.count() == entities.size());
  }

  void compare_values(Entity entity, const Thing& thing) {
    for (Sort sort = plain; sort < mana; sort = static_cast<Sort>(sort + 1)) {
      with_type(sort, [&]<class T>() {
        require(world.has<T>(entity) == thing.has(sort) &&
                world.enabled<T>(entity) == thing.offers(sort));
        require(!thing.has(sort) || read<T>(world, world.get<T>(entity)) == thing.values[sort]);
      });
    }
    require(world.has<Prefab>(entity) == thing.has(prefab) &&
            world.has(entity, mana_type) == thing.has(mana));
    require(!thing.has(mana) || world.get(entity, mana_value) == thing.values[mana]);
    require(!thing.has(aim) || world.get<Aim>(entity).target == model.if_alive(thing.target));
  }

  void compare_links(Entity entity, Thing thing) {
    std::erase_if(thing.children, [&](Entity child) { return !model.if_alive(child); });
    std::erase_if(thing.likes, [&](const auto& like) { return !model.if_alive(like.first); });
    require(world.target<ChildOf>(entity) == thing.parent &&
            world.target<Wed>(entity) == model.if_alive(thing.spouse));
    require(std::ranges::equal(world.sources<ChildOf>(entity), thing.children) &&
            world.has<Likes>(entity) == !thing.likes.empty());
    require(std::ranges::equal(world.targets<Likes>(entity), thing.likes, {}, [&](Entity to) {
      return std::pair(to, world.get<Likes>(entity, to).value);
    }));
  }

  Query<Changed<Plain>> window_ = world.query<Changed<Plain>>();
  Watch<const Flag, Without<Idle>> watch_ = world.watch<const Flag, Without<Idle>>();
  Removed<Text> removed_ = world.removed<Text>();
  Reader<Signal> reader_ = world.reader<Signal>();
  std::set<Entity> watched_;
  Finders finders_{world};
};

} // namespace soak
