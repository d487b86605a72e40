#pragma once

// What a world should hold, in a hash map. Handles are never used twice, so a link or a Ref to an
// entity that has died is left in place, and skipped when it is read.

#include "soak_types.hpp"

#include <algorithm>
#include <unordered_map>

namespace soak {

struct Thing {
  [[nodiscard]] bool has(Sort sort) const { return values[sort].has_value(); }
  [[nodiscard]] bool offers(Sort sort) const { return has(sort) && !disabled[sort]; }
  /// To a query that does not ask for remnants, prefabs or disabled things.
  [[nodiscard]] bool visible() const { return alive && enabled && !has(prefab); }

  std::array<std::optional<int>, sorts> values{};
  std::array<bool, sorts> disabled{};
  bool alive = true;
  bool enabled = true;
  bool changed = true; ///< Its Plain, since the window last advanced.
  std::string label{}; ///< What set_name has given it.
  std::uint64_t labelled_at = 0;
  Entity target{};
  Entity parent{};
  Entity spouse{};
  std::vector<Entity> children{};
  std::vector<std::pair<Entity, int>> likes{};
};

/// What a checkpoint or a save covers.
struct Saved {
  std::unordered_map<Entity, Thing> things;
  std::vector<Entity> doomed;
  int score = 0;
};

struct Model : Saved {
  /// Null unless it is alive.
  Thing* find(Entity entity) {
    const auto found = things.find(entity);
    return found != things.end() && found->second.alive ? &found->second : nullptr;
  }
  Entity if_alive(Entity entity) { return find(entity) != nullptr ? entity : Entity{}; }

  void set(Thing& thing, Sort sort, int value) {
    if (sort == idle || sort == busy) {
      erase(thing, sort == idle ? busy : idle);
      value = 0;
    }
    if (sort == aim && !thing.has(aim)) {
      thing.values[name] = thing.values[name].value_or(0);
      thing.values[flag] = thing.values[flag].value_or(0);
    }
    thing.values[sort] = value;
    thing.changed = thing.changed || sort == plain;
  }

  void erase(Thing& thing, Sort sort) {
    removed_texts += sort == text && thing.has(text) ? *thing.values[text] + 1 : 0;
    thing.values[sort].reset();
    thing.disabled[sort] = false;
  }

  /// The entity, and then its descendants depth first.
  std::vector<Entity> tree(Entity root) {
    std::vector<Entity> all;
    for (std::vector<Entity> stack{root}; !stack.empty();) {
      const Thing* thing = find(stack.back());
      thing != nullptr ? all.push_back(stack.back()) : void();
      stack.pop_back();
      if (thing != nullptr) {
        stack.insert(stack.end(), thing->children.rbegin(), thing->children.rend());
      }
    }
    return all;
  }

  void destroy(Entity root) {
    for (const Entity entity : tree(root)) {
      Thing& thing = things.at(entity);
      erase(thing, text);
      const std::optional<int> retained = thing.values[kept];
      thing = {.alive = false};
      thing.values[kept] = retained;
      retained ? void() : void(things.erase(entity));
    }
  }

  bool is_under(Entity entity, Entity root) {
    while (entity && entity != root) {
      entity = things.at(entity).parent;
    }
    return entity == root;
  }

  void adopt(Entity child, Entity parent) {
    if (const Entity before = std::exchange(things.at(child).parent, parent); before != parent) {
      before ? void(std::erase(things.at(before).children, child)) : void();
      parent ? things.at(parent).children.push_back(child) : void();
    }
  }

  void wed(Entity one, Entity other) {
    for (const Entity entity : {one, other}) {
      if (Thing* former = find(things.at(entity).spouse)) {
        former->spouse = {};
      }
    }
    things.at(one).spouse = other;
    things.at(other).spouse = one;
  }

  void label(Thing& thing, const std::string& text) {
    thing.labelled_at = std::exchange(thing.label, text) != text ? ++labels : thing.labelled_at;
  }

  /// Without its children, its spouse and its label.
  Thing& copy(Entity original, Entity made, Entity parent) {
    Thing& thing = things[made] = Thing(things.at(original));
    thing.changed = true;
    thing.children.clear();
    thing.label.clear();
    thing.spouse = thing.parent = {};
    adopt(made, parent);
    return thing;
  }

  std::int64_t removed_texts = 0; ///< Each counts one more than its value.
  std::uint64_t labels = 0;
};

} // namespace soak
