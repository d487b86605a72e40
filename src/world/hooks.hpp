#pragma once

#include "base/unwind.hpp"
#include "query/match.hpp"

#include <muster/world/subscription.hpp>

namespace muster::detail {

/// The subscriptions of one world. An edit first collects the hooks that are due and then runs
/// them. Edits made by hooks are queued, so two collections never nest.
class Hooks {
public:
  Hooks(std::pmr::memory_resource& memory, WorldCore& core);

  [[nodiscard]] bool empty() const noexcept { return hooks_.empty(); }
  [[nodiscard]] bool watch_queries() const noexcept { return !on_queries_.empty(); }

  Subscription subscribe(HookKind kind, Component* component, const Match* match,
                         Box<HookBody> body);
  /// Stops the hook at once. sweep() ends it later, as it may be running.
  void cancel(std::uint64_t id) noexcept;
  void cancel_all() noexcept;
  void sweep() noexcept;

  /// Before an edit of one component, or with null of the whole entity: notes which queries the
  /// entity matches, and makes room so that note() and end_edit() cannot fail.
  void begin_edit(Entity entity, const Component* component);
  void note(HookKind kind, const Component& component, Entity entity) noexcept;
  /// After the edit: adds the hooks of the queries that the entity has entered or left.
  void end_edit(Entity entity) noexcept;

  /// Runs the hooks that are due. All run even if some throw.
  void run_due(FirstError& error) noexcept {
    if (!due_.empty()) {
      run_each_due(error);
    }
  }
  /// Runs the on_remove hooks of the components that `for_each` passes to its argument.
  template <class ForEach> void run_removals(Entity entity, FirstError& error, ForEach for_each) {
    start_collecting();
    for_each([&](const Component& component) { note(HookKind::remove, component, entity); });
    sort_collected();
    run_due(error);
  }
  void run_dispose_hooks(FirstError& error) noexcept;
  void forget_due() noexcept { due_.clear(); }
  /// Gives back the room that a large call took.
  void trim();

private:
  struct Hook {
    std::uint64_t id;
    HookKind kind;
    Component* component;
    const Match* match;
    Box<HookBody> body;
    bool cancelled = false;
  };
  struct Due {
    const Hook* hook;
    Entity entity;
  };
  struct Watched {
    const Hook* hook;
    bool matched;
  };

  template <class Visit> static void for_each_source(const Hook& hook, Visit visit);
  void start_collecting();
  void sort_collected() noexcept;
  void run_each_due(FirstError& error) noexcept;

  std::pmr::memory_resource& memory_;
  WorldCore& core_;
  Vector<Box<Hook>> hooks_; ///< All lists are in the order of subscription.
  Vector<Vector<const Hook*>> by_component_;
  Vector<const Hook*> on_queries_;
  Vector<Watched> watched_;
  Vector<Due> due_;
  std::size_t first_collected_ = 0;
  std::size_t cancelled_ = 0;
  std::uint64_t next_id_ = 1;
};

} // namespace muster::detail
