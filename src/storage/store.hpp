#pragma once

#include "base/memory.hpp"
#include "storage/archetype.hpp"
#include "storage/bundle.hpp"
#include "storage/graph.hpp"

#include <muster/base/box.hpp>
#include <muster/storage/directory.hpp>

#include <span>
#include <unordered_map>

namespace muster::detail {

/// Owns a world's component types, archetypes and chunks, and makes them on demand. What happens
/// to the values in them is in rows.hpp.
class Store {
public:
  /// `shared` says when jobs may be running.
  Store(std::pmr::memory_resource& memory, Directory& directory, const bool& shared);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  /// Every value must have been destroyed.
  ~Store();

  /// Errors: limit, type_conflict.
  Component& component(const ComponentInfo& type) {
    Component* known = directory_.known(type);
    return known != nullptr ? *known : add_component(type);
  }
  /// A component of its own, even if another has the name. One of the two must go before any other
  /// module's key of that name is used. Error: limit.
  Component& add_successor(const ComponentInfo& type) { return enter_component(type, nullptr); }
  [[nodiscard]] const Bundle* find_bundle(const BundleKey& key) const noexcept {
    return bundle_by_key_.find(key);
  }
  const Bundle& bundle(const BundleKey& key) {
    const Bundle* known = find_bundle(key);
    return known != nullptr ? *known : add_bundle(key);
  }
  /// The archetype that differs from `from` by one table component.
  Archetype& neighbour(Archetype& from, Component& component) {
    Archetype* known = from.neighbour(component);
    return known != nullptr ? *known : add_neighbour(from, component);
  }

  /// The archetype with the table components of both.
  Archetype& joined(Archetype& from, const Bundle& bundle) {
    return bundle.last_join.first == &from ? *bundle.last_join.second : join(from, bundle);
  }
  /// `components` are sorted by id.
  Archetype& archetype_of(std::span<Component* const> components);
  /// The archetype for what `from` retains.
  Archetype& remnant_of(const Archetype& from);

  /// Sets the signals of a component, and brings those of its archetypes up to date.
  void set_signals(Component& component, Signals signals) noexcept;
  /// Sets the signals that components start with from now on.
  void set_initial_signals(Signals signals) noexcept { initial_signals_ = signals; }
  void note_observed() noexcept { observed_ = true; }
  /// Whether the world has ever had a component or a subscription with any signal.
  [[nodiscard]] bool observed() const noexcept { return observed_; }

  /// Starts stamping the component's writes, if need be, and adds the bookmark to its tracker.
  void track(Component& component, Bookmark& bookmark);
  /// Stops stamping the components that have no bookmark left. No loop may be open.
  void review_tracking() noexcept;
  /// Renumbers the stamps of clocks that have run far. No loop may be open.
  void renumber_old_stamps() noexcept;
  /// By name, so that a cascade does not depend on which type the world met first.
  [[nodiscard]] const Vector<Component*>& link_types() const noexcept { return link_types_; }

  [[nodiscard]] Chunk& chunk(std::uint64_t id) const noexcept {
    return *chunks_[id & (Location::remnant_chunk - 1)];
  }
  [[nodiscard]] const Directory& directory() const noexcept { return directory_; }
  [[nodiscard]] EntityIndex& entities() const noexcept { return directory_.entities; }
  [[nodiscard]] std::span<const Box<Component>> components() const noexcept { return components_; }
  /// Oldest first, and only ever appended to.
  [[nodiscard]] const Vector<Archetype*>& archetypes() const noexcept { return archetypes_; }

  /// Sorted by rank.
  [[nodiscard]] const Vector<Archetype*>& archetypes_in_order() const noexcept { return in_order_; }
  /// The rows of live entities.
  [[nodiscard]] std::size_t count_rows() const noexcept;
  [[nodiscard]] std::uint64_t layout_version() const noexcept { return shared_.layout_version; }

  [[nodiscard]] std::uint64_t remote_writes() const noexcept {
    return shared_.remote_writes.load(std::memory_order_relaxed);
  }
  void note_remote_write() noexcept { ++shared_.remote_writes; }

  /// The row of a placed entity.
  [[nodiscard]] Row row_at(Location location) const noexcept {
    return {&chunk(location.chunk()), location.row()};
  }
  [[nodiscard]] Row row_of(Entity entity) const noexcept {
    return row_at(entities().locate(entity));
  }

  /// Whether it stands for an entity that lives on another rank.
  [[nodiscard]] bool is_remote_copy(Entity entity) const noexcept {
    const Location location = entities().locate(entity);
    return location.placed() && chunk(location.chunk()).archetype->has(Marker::copy);
  }

  /// The lowest free row, in a new chunk if need be. It stays free until it is occupied.
  Row free_row(Archetype& archetype) {
    if (archetype.first_open() == nullptr) [[unlikely]] {
      reserve_rows(archetype, 1);
    }
    return {archetype.first_open(), archetype.first_open()->first_free()};
  }
  void reserve_rows(Archetype& archetype, std::size_t count);

  MUSTER_INLINE void occupy(Row row, Entity entity) noexcept {
    Chunk& chunk = *row.chunk;
    chunk.entities[row.index] = entity;
    entities().place(entity, chunk.id, row.index);
    chunk.archetype->occupy(row);
  }
  /// The row keeps its values and their bits, for the caller to end.
  void vacate(Row row) noexcept {
    row.chunk->archetype->vacate(row);
    note_holes(*row.chunk->archetype);
  }
  void set_live_rows(Chunk& chunk, const Word* words) noexcept {
    chunk.archetype->set_live_rows(chunk, words);
    note_holes(*chunk.archetype);
  }

  /// An archetype that may have holes, or null. It stays first until mark_packed.
  [[nodiscard]] Archetype* first_with_holes() const noexcept { return first_with_holes_; }
  void mark_packed() noexcept {
    first_with_holes_->may_have_holes = false;
    first_with_holes_ = first_with_holes_->next_with_holes;
  }

  /// Error: limit.
  Chunk& add_chunk(Archetype& archetype, std::uint32_t capacity);
  void drop_empty_chunks(Archetype& archetype) noexcept;

  /// A component that only those modules have met must have no column left.
  void forget_module(const ModuleUnload& unloading) noexcept;

private:
  using Signature = std::span<Component* const>;
  struct SignatureHash {
    std::size_t operator()(Signature signature) const noexcept;
  };
  struct SignatureEqual {
    bool operator()(Signature left, Signature right) const noexcept;
  };

  void note_holes(Archetype& archetype) noexcept {
    if (!archetype.may_have_holes) [[unlikely]] {
      archetype.may_have_holes = true;
      archetype.next_with_holes = std::exchange(first_with_holes_, &archetype);
    }
  }

  Component& add_component(const ComponentInfo& type);
  /// With no `component` for the key to lead to, it makes one.
  Component& enter_component(const ComponentInfo& type, Component* component);
  Component& make_component(const ComponentInfo& type);
  Component* wake_component(const ComponentInfo& type) noexcept;
  const Bundle& add_bundle(const BundleKey& key);
  Archetype& join(Archetype& from, const Bundle& bundle);
  Archetype& add_neighbour(Archetype& from, Component& component);

  std::pmr::memory_resource& memory_;
  Directory& directory_;
  Vector<Chunk*> chunks_; ///< By id.
  Archetype* first_with_holes_ = nullptr;
  Signals initial_signals_ = 0;
  bool observed_ = false;
  bool has_dormant_ = false;
  const bool& jobs_running_;
  TypeMap<Bundle> bundle_by_key_;
  Vector<std::uint32_t> free_chunk_ids_;
  Vector<Box<Component>> components_;
  Vector<Component*> tracked_;
  Vector<Component*> link_types_;
  Vector<Box<Bundle>> bundles_;
  Vector<Archetype*> archetypes_;
  Vector<Archetype*> in_order_;
  std::pmr::unordered_map<Signature, Box<Archetype>, SignatureHash, SignatureEqual> by_signature_;
  Chunk::Shared shared_;
};

/// Calls `visit(Component&)`, which may run the user's code and so add a type. Then one may come
/// twice.
template <class Visit> void for_each_link_type(const Store& store, Visit visit) {
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t at = 0; at < store.link_types().size(); ++at) {
    visit(*store.link_types()[at]);
  }
}

} // namespace muster::detail
