#pragma once

#include "observers/by_component.hpp"
#include "query/plans.hpp"
#include "query/window.hpp"

#include <muster/observers/watch.hpp>

#include <optional>

namespace muster::detail {

/// One watch. Edits leave it a note for each entity that came or went, and stamps tell the rest.
class WatchState {
public:
  WatchState(std::pmr::memory_resource& memory, Store& store, QueryPlan& source,
             const QueryKey& key);

  WatchReport read();

  /// Makes room for the notes of that many entities.
  void reserve(std::size_t count);
  void begin_edit(Entity entity) noexcept;
  void end_edit(Entity entity) noexcept;
  /// The same for many at once, among that many slots.
  void begin_edits(std::span<const Entity> entities, std::size_t slot_count);
  void end_edits(std::span<const Entity> entities) noexcept;
  void trim() noexcept;

  /// Calls `visit(Component&)` for each mention of a component.
  template <class Visit> void for_each_component(Visit visit) const {
    plan.match->filter().for_each_component(visit);
    for (const QueryPlan::DataTerm& term : plan.data) {
      visit(*term.component);
    }
  }

  QueryPlan& plan;
  Window window;
  bool expects_returns = false; ///< A dead handle may come back, and get a second note.

private:
  struct Note {
    Entity entity;
    bool matched_at_read;
    bool matches;
  };
  struct Sight {
    bool matches = false;
    Word optionals = 0;
    friend bool operator==(Sight, Sight) = default;
  };

  [[nodiscard]] Sight look_at(Entity entity) const noexcept;
  [[nodiscard]] Note* note_of(Entity entity) noexcept;

  void note_change(Entity entity, Sight before) noexcept;
  void merge_notes();

  Vector<Note> notes_;
  Vector<Sight> sights_;
  Vector<std::uint32_t> places_; ///< By slot, into `notes_`. Stale ones lead to another's note.
  Vector<Entity> entered_;
  Vector<Entity> exited_;
  Vector<Entity> changed_;
  std::optional<Sight> before_;
  bool primed_ = false; ///< Until the first read, which lists every match, it needs no notes.
};

/// The windows and watches of one world. Each lasts until the flush after its last handle.
class Watches {
public:
  Watches(std::pmr::memory_resource& memory, Store& store)
      : memory_(memory), store_(store), windows_(&memory), watches_(&memory),
        by_component_(memory) {}

  Window& open_window(const QueryKey& key, Window::Mode mode = Window::Mode::query);
  WatchState& open_watch(QueryPlan& plan, const QueryKey& key);

  /// Whether there is no watch. Windows need no word of edits.
  [[nodiscard]] bool empty() const noexcept { return watches_.empty(); }
  /// Whether some watch can match an entity that has none of its components.
  [[nodiscard]] bool watch_everything() const noexcept { return blankets_ != 0; }

  void reserve(std::size_t count);
  /// `component` is null for an edit of the whole entity.
  void begin_edit(Entity entity, const Component* component);
  void end_edit(Entity entity, const Component* component) noexcept;

  /// For a load or rollback, which may also bring dead handles back.
  void begin_edits(std::span<const Entity> entities, std::size_t slot_count);
  void end_edits(std::span<const Entity> entities) noexcept;
  void expect_returns() noexcept;

  /// Ends those without a handle, and the tracking that nobody needs any more.
  void sweep() noexcept;
  /// Renumbers the stamps of clocks that have run far. No loop may be open.
  void wind_clocks() noexcept;
  void trim() noexcept;

private:
  template <class Visit> void for_each_concerned(const Component* component, Visit visit) const;
  void sweep_windows() noexcept;

  std::pmr::memory_resource& memory_;
  Store& store_;
  Vector<Box<Window>> windows_;
  Vector<Box<WatchState>> watches_;
  ByComponent<WatchState*> by_component_;
  std::size_t blankets_ = 0;
};

} // namespace muster::detail
