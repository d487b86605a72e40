#pragma once

#include "base/fail.hpp"
#include "observers/by_component.hpp"
#include "query/match.hpp"

#include <string>

namespace muster::detail {

/// The combinations of components that a world refuses. Being disabled makes no difference to
/// them, and remnants are exempt.
class Rules {
public:
  Rules(std::pmr::memory_resource& memory, Store& store)
      : store_(store), bans_(&memory), rivals_(memory) {}

  // Error: forbidden, if an entity breaks the rule already.
  void make_exclusive(std::span<const ComponentInfo* const> types);
  void forbid(const Filter& filter, std::string_view name);

  /// Drops the bans that name the component, and takes it out of its exclusive sets.
  void forget(Component& component) noexcept;

  [[nodiscard]] bool empty() const noexcept { return empty_; }
  /// The components that go when this one comes.
  [[nodiscard]] std::span<Component* const> rivals(const Component& component) const noexcept {
    return rivals_[component];
  }

  /// What is wrong with an entity that has exactly these, or nothing.
  [[nodiscard]] std::string broken_by(std::span<const Component* const> components) const;

  // Error: forbidden.
  void check_spawn(const Bundle& bundle) const;
  void check_add(Entity entity, const Component& component) const;
  void check_remove(Entity entity, const Component& component) const;
  /// For a copy that leaves a component behind.
  void check_copy(Entity original, const Component& without) const;

private:
  struct Ban {
    const Filter* filter;
    std::pmr::string name;
  };

  template <class Parts, class Get>
  std::string first_broken(const Parts& parts, Get component_of) const;
  template <class Has> void check(const Call& call, Has has) const;
  [[nodiscard]] bool has(Entity entity, const Component* component) const noexcept {
    return store_.directory().find(*component, entity) != nullptr;
  }
  [[nodiscard]] bool are_rivals(const Component& one, const Component* other) const noexcept {
    return std::ranges::count(rivals_[one], other) != 0;
  }

  Store& store_;
  Vector<Ban> bans_;
  ByComponent<Component*> rivals_;
  bool empty_ = true;
};

} // namespace muster::detail
