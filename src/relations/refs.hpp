#pragma once

#include "storage/store.hpp"
#include "world/range_builder.hpp"

#include <mutex>
#include <optional>

namespace muster::detail {

/// Who points at whom through Ref fields. Writes only leave stamps, and the index catches up with
/// those when it is needed.
class Refs {
public:
  Refs(std::pmr::memory_resource& memory, Store& store)
      : memory_(memory), store_(store), indexes_(&memory) {}

  /// For a component whose schema has a Ref.
  void follow(Component& component);
  void unfollow(Component& component) noexcept;
  [[nodiscard]] bool empty() const noexcept { return indexes_.empty(); }

  /// Reads the rows that were written since the last time.
  void catch_up();
  /// At the end of a tick: reads them once more, as a reference may have been written through after
  /// catch_up, and nulls the fields that were given a dead handle.
  void apply_queued();
  /// After catch_up: nulls the fields that point at an entity that is dying.
  void lose(Entity target) noexcept;
  /// Before the holder's value is removed.
  void forget(const Component& component, Entity holder) noexcept;

  /// Of one component, or with null of all; and of the field at that offset, or of all.
  void list_referrers(const Component* component, std::optional<std::size_t> offset, Entity target,
                      RangeBuilder out);
  void trim();

private:
  struct Index {
    Index(std::pmr::memory_resource& memory, Component& source)
        : component(source), graph(memory, false) {}
    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;
    ~Index();

    Component& component;
    Graph graph; ///< An edge's label is the offset of its field.
    Bookmark seen;
    Bookmark settled;
  };

  void read_written(Index& index, Bookmark& bookmark, bool may_write);
  void read_row(Index& index, const Chunk& chunk, const Column& column, std::uint32_t row,
                bool may_write);

  std::pmr::memory_resource& memory_;
  Store& store_;
  Vector<Box<Index>> indexes_;
  std::mutex looking_; ///< Systems that only read may ask at once.
};

} // namespace muster::detail
