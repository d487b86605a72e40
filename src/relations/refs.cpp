#include "relations/refs.hpp"

#include "query/selection.hpp"
#include "schema/handle_fields.hpp"
#include "storage/cells.hpp"
#include "world/state.hpp"

#include <muster/world/declarations.hpp>

namespace muster::detail {

namespace {

/// Calls `visit(Ref&, offset)`, with the offset of the outermost field that holds it.
template <class Visit> void for_each_ref(const Schema& schema, void* value, Visit visit) {
  if (schema.kind != ValueKind::structure) {
    for_each_handle<Ref>(schema, value, [&](Ref& ref) { visit(ref, 0U); });
  }
  for (const SchemaField& field : schema.fields) {
    void* part = static_cast<std::byte*>(value) + field.offset;
    const auto offset = static_cast<std::uint32_t>(field.offset);
    if (field.schema->kind == ValueKind::ref) {
      visit(*static_cast<Ref*>(part), offset);
    } else if (field.schema->kind > ValueKind::ref) {
      for_each_handle<Ref>(*field.schema, part, [&](Ref& ref) { visit(ref, offset); });
    }
  }
}

void remove_from(Graph& graph, Graph::Index edge) noexcept {
  while (edge != 0) {
    graph.remove(std::exchange(edge, graph[edge].next[Graph::from]));
  }
}

} // namespace

Refs::Index::~Index() {
  for (Bookmark* bookmark : {&seen, &settled}) {
    if (bookmark->tracker != nullptr) {
      bookmark->tracker->remove(*bookmark);
    }
  }
}

void Refs::follow(Component& component) {
  auto index = Box<Index>::make(memory_, memory_, component);
  store_.track(component, index->seen);
  store_.track(component, index->settled);
  indexes_.push_back(std::move(index));
  store_.observe(component);
}

void Refs::unfollow(Component& component) noexcept {
  component.observers -= static_cast<std::uint32_t>(std::erase_if(
      indexes_, [&](const Box<Index>& index) { return &index->component == &component; }));
}

void Refs::read_row(Index& index, const Chunk& chunk, const Column& column, std::uint32_t row,
                    bool may_write) {
  Graph& graph = index.graph;
  const Entity holder = chunk.entities[row];
  Graph::Index expected = graph.list(holder, Graph::from).first;
  const WholeValue value(column, row);
  for_each_ref(*index.component.schema, value.get(), [&](Ref& ref, std::uint32_t offset) {
    if (!ref) {
      return;
    }
    if (const Location target = store_.entities().locate(ref);
        !target.alive() && !target.unloaded()) {
      if (may_write) {
        RefBits::lose(ref);
        value.store();
        note_write(column, row, true);
      }
    } else if (expected != 0 && graph[expected].ends[Graph::to] == ref &&
               graph[expected].label == offset) {
      expected = graph[expected].next[Graph::from];
    } else {
      remove_from(graph, std::exchange(expected, 0));
      graph.reserve(holder, ref);
      graph.add(holder, ref, nullptr, offset);
    }
  });
  remove_from(graph, expected);
}

void Refs::read_written(Index& index, Bookmark& bookmark, bool may_write) {
  Tracker& tracker = *bookmark.tracker;
  const Stamp since = bookmark.since;
  if (!tracker.touched_after(since)) {
    return;
  }
  tracker.for_each_touched(since, [&](const Stamps& stamps) {
    const Column& column = *stamps.column;
    const Chunk& chunk = store_.chunk(column.chunk);
    const Mask& held = column.in_table() ? chunk.live : column.present;
    for_each_word(held.summary & (since == 0 ? full_word : stamps.written_words(since)),
                  [&](std::size_t word) {
                    const Word rows = since == 0
                                          ? held.words[word]
                                          : stamps.written_rows(static_cast<std::uint32_t>(word),
                                                                held.words[word], since);
                    for_each_row(word, rows, [&](std::uint32_t row) {
                      read_row(index, chunk, column, row, may_write);
                    });
                  });
  });
  // An open loop has marked rows that it has yet to write.
  if (tracker.open_loops == 0) {
    tracker.advance(bookmark);
  }
}

void Refs::catch_up() {
  for (const Box<Index>& index : indexes_) {
    read_written(*index, index->seen, false);
  }
}

void Refs::apply_queued() {
  for (const Box<Index>& index : indexes_) {
    read_written(*index, index->settled, true);
    if (index->seen.since < index->settled.since) {
      index->seen.tracker->advance(index->seen);
    }
  }
}

void Refs::lose(Entity target) noexcept {
  for (const Box<Index>& index : indexes_) {
    Graph& graph = index->graph;
    while (const Graph::Index edge = graph.list(target, Graph::to).first) {
      const Entity holder = graph[edge].ends[Graph::from];
      graph.remove(edge);
      bool nulled = false;
      const WholeValue value = whole_value(store_.entities(), index->component, holder);
      for_each_handle<Ref>(*index->component.schema, value.get(), [&](Ref& ref) {
        if (ref == target) {
          RefBits::lose(ref);
          nulled = true;
        }
      });
      if (nulled) {
        value.store();
        static_cast<void>(store_.directory().find_mut(index->component, holder, true));
      }
    }
  }
}

void Refs::forget(const Component& component, Entity holder) noexcept {
  for (const Box<Index>& index : indexes_) {
    if (&index->component == &component) {
      remove_from(index->graph, index->graph.list(holder, Graph::from).first);
    }
  }
}

void Refs::list_referrers(const Component* component, std::optional<std::size_t> offset,
                          Entity target, RangeBuilder out) {
  const std::scoped_lock lock(looking_);
  for (const Box<Index>& index : indexes_) {
    if (component != nullptr && component != &index->component) {
      continue;
    }
    read_written(*index, index->seen, false);
    index->graph.for_each(target, Graph::to, [&](const Graph::Edge& edge) {
      if (edge.ends[Graph::to] == target && offset.value_or(edge.label) == edge.label) {
        out.push(edge.ends[Graph::from]);
      }
    });
  }
  out.make_set();
}

void Refs::trim() {
  for (const Box<Index>& index : indexes_) {
    index->graph.trim();
  }
}

EntityRange referrers_of(WorldCore& core, const ComponentInfo* type,
                         std::optional<std::size_t> offset, Entity target) {
  WorldState& state = state_of(core, "referrers");
  const Component* component = type != nullptr ? state.directory.find(*type) : nullptr;
  if (type != nullptr && (component == nullptr || component->schema == nullptr)) {
    fail(Errc::undeclared, {"referrers", type->name, target},
         "its Ref fields are not followed; call declare first");
  }
  EntityRange range;
  if (state.directory.entities.locate(target).alive()) {
    state.refs.list_referrers(component, offset, target, RangeBuilder(state, range));
  }
  return range;
}

} // namespace muster::detail
