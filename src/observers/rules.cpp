#include "observers/rules.hpp"

#include "base/fail.hpp"

namespace muster::detail {

namespace {

std::string describe_rivals(const Component& one, const Component& other) {
  return std::string(one.info.name) + " and " + std::string(other.info.name) +
         " exclude each other";
}

std::string describe_ban(std::string_view name) {
  return "its components break the rule \"" + std::string(name) + '"';
}

/// Calls `visit(Feed::Subject)` for each subscription that a ban needs.
template <class Visit> void for_each_subject(const Filter& filter, Visit visit) {
  filter.matches_without_components() ? visit(nullptr) : void();
  filter.for_each_component([&](Component& component) { visit(&component); });
}

} // namespace

template <class Reason> void Rules::require_of_all(const char* call, Reason reason) const {
  for_each_entity_backwards(store_, [&](Entity entity) {
    // A copy from another rank has only some of its components, and its owner judges it.
    if (!store_.entities().locate(entity).alive() || store_.is_remote_copy(entity)) {
      return;
    }
    const std::string broken = reason([&](const Component* component) {
      return store_.directory().find(*component, entity) != nullptr;
    });
    if (!broken.empty()) {
      fail(Errc::forbidden, {call, {}, entity, {}, store_.directory().namer}, broken);
    }
  });
}

void Rules::make_exclusive(std::span<Component* const> components) {
  require_of_all("exclusive", [&](auto has) {
    const auto one = std::ranges::find_if(components, has);
    const auto other = std::find_if(
        one, components.end(), [&](const Component* rival) { return rival != *one && has(rival); });
    return other != components.end() ? describe_rivals(**one, **other) : std::string();
  });
  for (Component* component : components) {
    rivals_.reserve(*component, components.size());
    feed_.reserve(pair_signals, component);
  }
  for (Component* one : components) {
    for (Component* other : components) {
      if (one != other && std::ranges::count(rivals_[*one], other) == 0) {
        rivals_.add(*one, other);
        feed_.subscribe(*this, pair_signals, one);
      }
    }
  }
}

void Rules::forbid(const Filter& filter, std::string_view name) {
  require_of_all("forbid", [&](auto has) {
    return filter.passes(has, has) ? describe_ban(name) : std::string();
  });
  for_each_subject(filter, [&](Feed::Subject subject) { feed_.reserve(ban_signals, subject); });
  bans_.push_back({&filter, std::pmr::string(name, bans_.get_allocator())});
  for_each_subject(filter,
                   [&](Feed::Subject subject) { feed_.subscribe(*this, ban_signals, subject); });
}

void Rules::require(Component& component, std::span<Component* const> required) {
  required_.reserve(component, required.size());
  feed_.reserve(pair_signals, &component);
  for (Component* other : required) {
    if (other != &component && std::ranges::count(required_[component], other) == 0) {
      required_.add(component, other);
      feed_.subscribe(*this, pair_signals, &component);
    }
  }
}

void Rules::forget(Component& component) noexcept {
  const auto drop_requirement = [&](Component& holder, Component* required) {
    required_.remove(holder, required);
    feed_.unsubscribe(*this, pair_signals, &holder);
  };
  while (!required_[component].empty()) {
    drop_requirement(component, required_[component].front());
  }
  for (const Box<Component>& holder : store_.components()) {
    std::ranges::count(required_[*holder], &component) != 0 ? drop_requirement(*holder, &component)
                                                            : void();
  }
  while (!rivals_[component].empty()) {
    Component* rival = rivals_[component].front();
    rivals_.remove(*rival, &component);
    rivals_.remove(component, rival);
    feed_.unsubscribe(*this, pair_signals, rival);
    feed_.unsubscribe(*this, pair_signals, &component);
  }
  std::erase_if(bans_, [&](const Ban& ban) {
    bool names_it = false;
    for_each_subject(*ban.filter,
                     [&](Feed::Subject named) { names_it = names_it || named == &component; });
    if (names_it) {
      for_each_subject(*ban.filter,
                       [&](Feed::Subject named) { feed_.unsubscribe(*this, ban_signals, named); });
    }
    return names_it;
  });
}

std::string Rules::refusal(std::span<const Component* const> all) const {
  const auto has = [&](const Component* component) {
    return std::ranges::count(all, component) != 0;
  };
  for (const Component* component : all) {
    if (const auto rival = std::ranges::find_if(rivals_[*component], has);
        rival != rivals_[*component].end()) {
      return describe_rivals(*component, **rival);
    }
  }
  const auto ban =
      std::ranges::find_if(bans_, [&](const Ban& one) { return one.filter->passes(has, has); });
  return ban != bans_.end() ? describe_ban(ban->name) : "";
}

} // namespace muster::detail
