#pragma once

#include "base/unwind.hpp"
#include "observers/by_component.hpp"
#include "query/match.hpp"

#include <muster/observers/subscription.hpp>

namespace muster::detail {

/// The subscriptions of one world. An edit first collects the hooks that are due and then runs
/// them. Edits made by hooks are queued, so two collections never nest.
class Hooks {
public:
  Hooks(std::pmr::memory_resource& memory, WorldCore& core, Store& store);

  /// While one of these lives, no hook becomes due.
  class Silence {
  public:
    explicit Silence(Hooks& hooks, bool on = true) noexcept
        : silent_(hooks.silent_), before_(std::exchange(silent_, silent_ || on)) {}
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;
    ~Silence() { silent_ = before_; }

  private:
    bool& silent_;
    bool before_;
  };

  [[nodiscard]] bool active() const noexcept { return !hooks_.empty() && !silent_; }
  [[nodiscard]] bool listen_to(const Component& component) const noexcept {
    return active() && !by_component_[component].empty();
  }

  [[nodiscard]] bool empty() const noexcept { return hooks_.empty(); }
  [[nodiscard]] bool watch_queries() const noexcept { return !on_queries_.empty(); }

  Subscription subscribe(HookKind kind, Component* component, const Match* match,
                         Box<HookBody> body);
  /// Stops the hook at once. sweep() ends it later, as it may be running.
  void cancel(std::uint64_t id) noexcept;
  void cancel_all() noexcept;
  /// The hooks that those modules made, and those on `components`.
  void cancel_those_of(const ModuleUnload& unloading,
                       std::span<Component* const> components) noexcept;
  void sweep() noexcept;

  /// Before an edit of one component, or with null of the whole entity: notes which queries the
  /// entity matches, and makes room so that note() and end_edit() cannot fail.
  void begin_edit(Entity entity, const Component* component);
  void note(HookKind kind, const Component& component, Entity entity) noexcept;
  /// After the edit: adds the hooks of the queries that the entity has entered or left.
  void end_edit(Entity entity) noexcept;

  /// Makes room for the hooks of that many edits.
  void reserve(std::size_t edits) { reserve_more(due_, edits * hooks_.size()); }
  /// Outside an edit: for a link from `entity`, or for `entity` as a clone of `other`.
  void note_pair(HookKind kind, const Component& component, Entity entity, Entity other);

  /// Runs the hooks that are due. All run even if some throw.
  void run_due(FirstError& error) noexcept {
    if (!due_.empty()) {
      run_each_due(error);
    }
  }
  /// Runs the on_remove hooks of the components that `for_each` passes to its argument.
  template <class ForEach> void run_removals(Entity entity, FirstError& error, ForEach for_each) {
    if (!active()) {
      return;
    }
    start_collecting();
    for_each([&](const Component& component) { note(HookKind::remove, component, entity); });
    sort_collected();
    run_due(error);
  }
  /// For an entity that a load has brought, or will take: makes the hooks due of the components
  /// that `for_each` passes to its argument, and of the queries that it matches.
  template <class ForEach> void note_whole(Entity entity, bool coming, ForEach for_each) {
    start_collecting();
    for_each([&](const Component& component) {
      note(coming ? HookKind::add : HookKind::remove, component, entity);
    });
    sort_collected();
    for (const Hook* hook : on_queries_) {
      if ((hook->kind == HookKind::enter) == coming && hook->match->contains(entity)) {
        due_.push_back({hook, entity});
      }
    }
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
    Entity other{};
  };
  struct Watched {
    const Hook* hook;
    bool matched;
  };

  template <class Visit> static void for_each_source(const Hook& hook, Visit visit);
  void start_collecting();
  void sort_collected() noexcept;
  void run_each_due(FirstError& error) noexcept;
  void run_one(Due due) const;

  std::pmr::memory_resource& memory_;
  WorldCore& core_;
  Store& store_;
  Vector<Box<Hook>> hooks_; ///< All lists are in the order of subscription.
  ByComponent<const Hook*> by_component_;
  Vector<const Hook*> on_queries_;
  Vector<Watched> watched_;
  Vector<Due> due_;
  std::size_t first_collected_ = 0;
  std::size_t cancelled_ = 0;
  std::uint64_t next_id_ = 1;
  bool silent_ = false;
};

} // namespace muster::detail
