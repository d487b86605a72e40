#pragma once

// Compares names, indexes and joins with a search of the whole model.

#include "soak_model.hpp"
#include "soak_require.hpp"

#include <muster/index.hpp>
#include <muster/joins.hpp>

#include <map>
#include <set>

namespace soak {

class Finders {
public:
  explicit Finders(World& world) : world_(world) {
    configure_space<Spot>(world, {.cell = 4, .wrap = {32, 0}});
  }

  /// `value` is from 0 to 999, and says what to look for.
  void compare(Model& model, int value) const {
    compare_names(model);
    compare_keys(model, value);
    compare_neighbours(model, value);
    compare_joins(model);
  }

private:
  /// An entity, and the number that was found with it.
  using Found = std::map<Entity, int>;

  /// `number_of(const Thing&)` gives nothing for a thing that is not wanted.
  static Found search(const Model& model, const auto& number_of) {
    Found found;
    for (const auto& [entity, thing] : model.things) {
      const std::optional<int> number = thing.visible() ? number_of(thing) : std::nullopt;
      number ? void(found[entity] = *number) : void();
    }
    return found;
  }
  static std::optional<int> offered(const Thing* thing, Sort sort) {
    return thing != nullptr && thing->visible() && thing->offers(sort) ? thing->values[sort]
                                                                       : std::nullopt;
  }
  template <class... Terms> static Found visited(const Query<Terms...>& query) {
    Found found;
    query.each([&](Entity entity, const auto& term) {
      require(found.emplace(entity, term.value).second);
    });
    return found;
  }

  void compare_names(const Model& model) const {
    std::map<std::pair<Entity, std::string>, std::pair<std::uint64_t, Entity>> earliest;
    for (const auto& [entity, thing] : model.things) {
      require(!thing.alive || world_.name(entity) == thing.label);
      if (const std::pair own(thing.labelled_at, entity); !thing.label.empty()) {
        auto& first = earliest.try_emplace({thing.parent, thing.label}, own).first->second;
        first = std::min(first, own);
      }
    }
    for (const auto& [step, first] : earliest) {
      const auto& [parent, label] = step;
      require((parent ? world_.lookup(parent, label) : world_.lookup(label)) == first.second);
    }
  }

  void compare_keys(const Model& model, int value) const {
    std::map<int, std::vector<Entity>> by_key;
    for (const auto& [entity, key] :
         search(model, [](const Thing& thing) { return offered(&thing, plain); })) {
      by_key[key].push_back(entity);
    }
    by_key.try_emplace(value);
    for (const auto& [key, holders] : by_key) {
      require(by_plain_.all(key) == holders &&
              by_plain_.find(key) == (holders.empty() ? Entity{} : holders.front()));
    }
    std::set<std::pair<int, Entity>> ranked;
    for (const auto& [entity, key] :
         search(model, [](const Thing& thing) { return offered(&thing, flag); })) {
      key <= value ? void(ranked.emplace(key, entity)) : void();
    }
    require(std::ranges::equal(by_flag_.between(0, value), ranked, {}, {},
                               &std::pair<int, Entity>::second));
  }

  void compare_neighbours(const Model& model, int value) const {
    const int radius = value % 19;
    Found near;
    space_.update();
    space_.within(make<Spot>(world_, value, {}), radius,
                  [&](Entity entity, const Spot& /*place*/, const Plain& one) {
                    require(near.emplace(entity, one.value).second);
                  });
    require(near == search(model, [&](const Thing& thing) {
              const int place = offered(&thing, spot).value_or(-9999);
              const int across = std::abs((place % 32) - (value % 32));
              const int x = std::min(across, 32 - across);
              const int y = (place / 32) - (value / 32);
              return (x * x) + (y * y) <= radius * radius ? offered(&thing, plain) : std::nullopt;
            }));
  }

  void compare_joins(Model& model) const {
    require(visited(liking_) == search(model, [&](const Thing& thing) {
              std::optional<int> first;
              for (const auto& like : thing.likes) {
                first = first ? first : offered(model.find(like.first), plain);
              }
              return first;
            }));
    require(visited(parents_) == search(model, [&](const Thing& thing) {
              std::optional<int> first;
              for (const Entity child : thing.children) {
                first = first ? first : offered(model.find(child), flag);
              }
              return first;
            }));
    require(visited(heirs_) == search(model, [&](const Thing& thing) {
              const Thing* above = model.find(thing.parent);
              while (above != nullptr && !offered(above, aim)) {
                above = model.find(above->parent);
              }
              return offered(above, aim);
            }));
  }

  World& world_;
  Index<&Plain::value> by_plain_{world_};
  SortedIndex<&Flag::value> by_flag_{world_};
  Spatial<Spot, const Plain> space_{world_};
  Query<Via<Likes, const Plain>> liking_ = world_.query<Via<Likes, const Plain>>();
  Query<From<ChildOf, const Flag>> parents_ = world_.query<From<ChildOf, const Flag>>();
  Query<Up<ChildOf, const Aim>> heirs_ = world_.query<Up<ChildOf, const Aim>>();
};

} // namespace soak
