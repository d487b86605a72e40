#pragma once

#include "relations/ref_graph.hpp"

namespace muster::detail {

/// The Refs in the values of one component, or of one link type, whose holder is then the link's
/// source. Writes only leave stamps, and the index catches up with those when it is needed.
class RefIndex {
public:
  RefIndex(std::pmr::memory_resource& memory, Store& store, Feed& feed, Component& type);

  /// Reads the values that were written since the last time. Returns false if a loop that is under
  /// way has yet to write some.
  bool catch_up();
  /// Reads them once more, as a reference may have been written through after catch_up, and nulls
  /// the Refs that were given a dead handle.
  void null_dead_in_written();
  /// The same, at the end of a tick, along with the values whose references the user may have kept
  /// from earlier ticks.
  void end_tick();
  /// Nulls dead Refs in all the values that the index may not know rightly, and allocates nothing.
  void null_dead_in_unread() noexcept;

  /// After catch_up: nulls the Refs to an entity that has died.
  void null_refs_to(Entity target) noexcept;
  void forget(Entity holder) noexcept { refs_.forget(holder); }

  /// Calls `visit(holder, offset)` for each Ref to `target`, with the offset of the outermost field
  /// that holds it.
  template <class Visit> void for_each_referrer(Entity target, Visit visit) const {
    const std::span<const SchemaField> fields = component.schema->fields;
    refs_.graph.for_each(target, Graph::to, [&](Graph::Index edge) {
      const auto field =
          static_cast<std::size_t>(refs_.graph.label(edge) & low_bits(step_width(fields.size())));
      if (refs_.graph[edge].ends[Graph::to] == target) {
        visit(refs_.graph[edge].ends[Graph::from], fields.empty() ? 0 : fields[field].offset);
      }
    });
  }
  /// For after the links have been renumbered, too.
  void trim();

  Component& component;

private:
  /// Calls `visit(void* value, Graph::Index link)` for each of a holder's values. If it returns
  /// true, it has written the value.
  template <class Visit> void for_each_value(const ValueAt& at, Visit visit) const;
  template <class Visit> void for_each_kept(Visit visit) const;
  void read(const ValueAt& at);
  void null_dead(const ValueAt& at) const noexcept;
  void keep(Entity holder);
  /// Forgets the kept holders that have no value any more, or all.
  void drop_kept(bool all) noexcept;
  void check_written();

  const Store& store_;
  RefGraph refs_;
  WriteCursor read_;
  WriteCursor checked_;
  /// The holders whose values may be written at any time, and a bit for each of their slots.
  Vector<Entity> kept_;
  Vector<Word> is_kept_;
  std::uint64_t tick_began_ = 0; ///< As a Directory::era.
};

} // namespace muster::detail
