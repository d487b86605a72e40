#include "observers/rules.hpp"

#include "storage/rows.hpp"

#include <functional>

namespace muster::detail {

namespace {

std::string describe_rivals(const Component& one, const Component& other) {
  return std::string(one.info.name) + " and " + std::string(other.info.name) +
         " exclude each other";
}

std::string describe_ban(std::string_view name) {
  return "its components break the rule \"" + std::string(name) + '"';
}

template <class Visit> void for_each_live_entity(const Store& store, Visit visit) {
  for_each_entity_backwards(store, [&](Entity entity) {
    if (store.entities().locate(entity).alive()) {
      visit(entity);
    }
  });
}

} // namespace

void Rules::make_exclusive(std::span<const ComponentInfo* const> types) {
  const auto for_each_pair = [&](auto visit) {
    for (const ComponentInfo* one : types) {
      for (const ComponentInfo* other : types) {
        if (one != other) {
          visit(store_.component(*one), store_.component(*other));
        }
      }
    }
  };
  for_each_live_entity(store_, [&](Entity entity) {
    for_each_pair([&](const Component& one, const Component& other) {
      if (has(entity, &one) && has(entity, &other)) {
        fail(Errc::forbidden, {"exclusive", {}, entity}, describe_rivals(one, other));
      }
    });
  });
  for (const ComponentInfo* type : types) {
    rivals_.reserve(store_.component(*type), types.size());
  }
  for_each_pair([&](Component& one, Component& other) {
    if (!are_rivals(one, &other)) {
      rivals_.add(one, &other);
      store_.observe(one);
    }
  });
  empty_ = false;
}

void Rules::forbid(const Filter& filter, std::string_view name) {
  for_each_live_entity(store_, [&](Entity entity) {
    const auto holds = [&](const Component* component) { return has(entity, component); };
    if (filter.passes(holds, holds)) {
      fail(Errc::forbidden, {"forbid", {}, entity}, describe_ban(name));
    }
  });
  bans_.push_back({&filter, std::pmr::string(name, bans_.get_allocator())});
  store_.observe_entities();
  filter.for_each_component([&](Component& component) { store_.observe(component); });
  empty_ = false;
}

void Rules::forget(Component& component) noexcept {
  while (!rivals_[component].empty()) {
    Component* rival = rivals_[component].front();
    rivals_.remove(*rival, &component);
    rivals_.remove(component, rival);
    --rival->observers;
    --component.observers;
  }
  std::erase_if(bans_, [&](const Ban& ban) {
    bool names_it = false;
    ban.filter->for_each_component(
        [&](const Component& named) { names_it = names_it || &named == &component; });
    ban.filter->for_each_component([&](Component& named) { named.observers -= names_it ? 1 : 0; });
    return names_it;
  });
}

template <class Has> void Rules::check(const Call& call, Has has) const {
  for (const Ban& ban : bans_) {
    if (ban.filter->passes(has, has)) {
      fail(Errc::forbidden, call, describe_ban(ban.name));
    }
  }
}

template <class Parts, class Get>
std::string Rules::first_broken(const Parts& parts, Get component_of) const {
  const auto given = [&](const Component* component) {
    return std::ranges::count(parts, component, component_of) != 0;
  };
  for (const auto& part : parts) {
    const Component& component = *std::invoke(component_of, part);
    if (const auto rival = std::ranges::find_if(rivals_[component], given);
        rival != rivals_[component].end()) {
      return describe_rivals(component, **rival);
    }
  }
  const auto ban =
      std::ranges::find_if(bans_, [&](const Ban& one) { return one.filter->passes(given, given); });
  return ban != bans_.end() ? describe_ban(ban->name) : "";
}

std::string Rules::broken_by(std::span<const Component* const> components) const {
  return first_broken(components, std::identity());
}

void Rules::check_spawn(const Bundle& bundle) const {
  if (const std::string broken = first_broken(bundle.parts, &Bundle::Part::component);
      !broken.empty()) {
    fail(Errc::forbidden, {"spawn"}, broken);
  }
}

void Rules::check_add(Entity entity, const Component& component) const {
  check({"add", component.info.name, entity}, [&](const Component* other) {
    return other == &component || (has(entity, other) && !are_rivals(component, other));
  });
}

void Rules::check_remove(Entity entity, const Component& component) const {
  check({"remove", component.info.name, entity},
        [&](const Component* other) { return other != &component && has(entity, other); });
}

void Rules::check_copy(Entity original, const Component& without) const {
  check({"instantiate", {}, original},
        [&](const Component* other) { return other != &without && has(original, other); });
}

} // namespace muster::detail
