#pragma once

#include "edits/engine.hpp"
#include "edits/write_cursor.hpp"
#include "relations/built_in.hpp"
#include "relations/name_index.hpp"

namespace muster::detail {

/// The names of one world's entities. Each is an ordinary EntityName component, and so is saved
/// and rolled back like any other. This follows those and the ChildOf links on the feed, to keep an
/// index of them. A world gets one with its first name.
class EntityNames final : public Observer, public EntityNamer, NameIndex::Texts {
public:
  EntityNames(std::pmr::memory_resource& memory, Store& store, Feed& feed, Engine& engine);

  /// Names a placed entity. The caller ends the call.
  void give(Entity entity, std::string text);
  /// No name has a higher one.
  [[nodiscard]] std::uint64_t highest_rank();

  [[nodiscard]] const Component& component() const noexcept { return component_; }
  /// Null if the entity has no name.
  [[nodiscard]] const EntityName* name_of(Entity entity) const noexcept;
  [[nodiscard]] std::string_view text_of(Entity entity) const noexcept override;
  [[nodiscard]] std::string path_if_named(Entity entity) const override;
  /// With a null parent, among the entities that have none.
  [[nodiscard]] MUSTER_INLINE Entity child_named(Entity parent,
                                                 std::string_view text) const noexcept {
    return !incomplete_ ? index_.find(parent, text) : search(parent, text);
  }
  /// Calls `visit(Entity, const EntityName&)`.
  template <class Visit> void for_each_named(Visit visit) const {
    component_.columns.for_each([&](const Column& column) {
      for_each_word(column.present.summary, [&](std::size_t word) {
        for_each_row(word, column.present.words[word], [&](std::uint32_t row) {
          visit(store_.chunk(column.chunk).entities[row],
                *static_cast<const EntityName*>(component_.value_in(column, row)));
        });
      });
    });
  }

  void dropping(const ValueAt& value) noexcept override;
  void spawned(Entity entity) noexcept override { enter(entity); }
  void added(const ValueAt& value, bool ends_call) noexcept override;
  void written(const ValueAt& value, bool ends_call) noexcept override;
  void linked(const LinkAt& link) noexcept override;
  void unlinked(const Component& type, Entity from, Entity to) noexcept override;
  void replaced(std::span<const Entity> entities) noexcept override;

private:
  void enter(Entity entity) noexcept;
  [[nodiscard]] Entity search(Entity parent, std::string_view text) const noexcept;

  Store& store_;
  Engine& engine_;
  Component& component_;
  Component& child_of_;
  WriteCursor written_; ///< It finds the names that a load or rollback has changed.
  NameIndex index_;
  /// Memory ran out while the feed was telling. Look-ups then search every name, until the next
  /// call that may fail has made the index again.
  bool incomplete_ = false;
};

/// The name, or for an entity that has none its handle, as in "#12v3".
std::string path_step(Entity entity, std::string_view name);
/// The steps from the root down to a live entity, with "/" between them. `names` may be null.
std::string path_of(const Directory& directory, const EntityNames* names, Entity entity);
/// The entity that such a step of a path stands for, if it is a child of `parent`.
Entity child_by_handle(const Directory& directory, Entity parent, std::string_view step) noexcept;

} // namespace muster::detail
