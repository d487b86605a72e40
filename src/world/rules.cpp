#include "world/rules.hpp"

#include "storage/rows.hpp"

namespace muster::detail {

namespace {

[[noreturn]] void fail_rivals(const Call& call, const Component& one, const Component& other) {
  fail(Errc::forbidden, call,
       std::string(one.info.name) + " and " + std::string(other.info.name) + " exclude each other");
}

[[noreturn]] void fail_ban(const Call& call, std::string_view name) {
  fail(Errc::forbidden, call, "its components break the rule \"" + std::string(name) + '"');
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
        fail_rivals({"exclusive", {}, entity}, one, other);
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
      fail_ban({"forbid", {}, entity}, name);
    }
  });
  bans_.push_back({&filter, std::pmr::string(name, bans_.get_allocator())});
  store_.observe_entities();
  filter.for_each_component([&](Component& component) { store_.observe(component); });
  empty_ = false;
}

template <class Has> void Rules::check(const Call& call, Has has) const {
  for (const Ban& ban : bans_) {
    if (ban.filter->passes(has, has)) {
      fail_ban(call, ban.name);
    }
  }
}

void Rules::check_spawn(const Bundle& bundle) const {
  const auto given = [&](const Component* component) {
    return std::ranges::count(bundle.parts, component, &Bundle::Part::component) != 0;
  };
  for (const Bundle::Part& part : bundle.parts) {
    for (const Component* rival : rivals_[*part.component]) {
      if (given(rival)) {
        fail_rivals({"spawn"}, *part.component, *rival);
      }
    }
  }
  check({"spawn"}, given);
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
