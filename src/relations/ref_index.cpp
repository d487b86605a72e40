#include "relations/ref_index.hpp"

#include "edits/link_edits.hpp"

namespace muster::detail {
namespace {

// The label of a Ref in a link's value has the link's number below its path.
constexpr unsigned link_bits_in_label = 32;

void note_link_written(const Component& type, Graph::Index edge) noexcept {
  for (const Graph::Index one : {edge, twin_of(type, edge)}) {
    one != 0 ? type.links->note_value_written(one) : void();
  }
}

} // namespace

RefIndex::RefIndex(std::pmr::memory_resource& memory, Store& store, Feed& feed, Component& type)
    : component(type), store_(store), refs_(memory, store.entities(), feed), read_(store, type),
      checked_(store, type), kept_(&memory), is_kept_(&memory) {}

template <class Visit> void RefIndex::for_each_value(const ValueAt& at, Visit visit) const {
  if (component.links) {
    component.links->for_each(at.entity, Graph::from, [&](Graph::Index edge) {
      visit(component.links->value(edge), edge) ? note_link_written(component, edge) : void();
    });
  } else if (const WholeValue value(*at.column, at.row); visit(value.get(), Graph::Index{0})) {
    value.store();
    note_write(*at.column, at.row, true);
  }
}

/// Calls `visit(ValueAt)` for each kept holder. The column is null if it has no value any more.
template <class Visit> void RefIndex::for_each_kept(Visit visit) const {
  for (const Entity holder : kept_) {
    const Location location = store_.entities().locate(holder);
    const Column* column = component.columns.find(location.chunk());
    visit(ValueAt{holder, column != nullptr && column->holds(location.row()) ? column : nullptr,
                  location.row()});
  }
}

void RefIndex::read(const ValueAt& at) {
  refs_.update(at.entity, [&](auto add) {
    for_each_value(at, [&](void* value, Graph::Index link) {
      for_each_ref(*component.schema, value, [&](Ref ref, RefPath path) {
        add(ref, link != 0 ? (path << link_bits_in_label) | link : path);
      });
      return false;
    });
  });
}

void RefIndex::null_dead(const ValueAt& at) const noexcept {
  for_each_value(at, [&](void* value, Graph::Index /*link*/) {
    return null_dead_refs(*component.schema, value, store_.entities());
  });
}

bool RefIndex::catch_up() {
  if (!read_.any_written()) {
    return true;
  }
  read_.for_each_written([&](const ValueAt& at) { read(at); });
  const bool complete = read_.tracker().open_loops == 0;
  complete ? read_.advance() : void();
  return complete;
}

void RefIndex::keep(Entity holder) {
  is_kept_.resize(std::max<std::size_t>(is_kept_.size(), (holder.index() / word_bits) + 1));
  if (!test_bit(is_kept_.data(), holder.index())) {
    kept_.push_back(holder);
    is_kept_[holder.index() / word_bits] |= bit_of(holder.index());
  }
}

void RefIndex::drop_kept(bool all) noexcept {
  for_each_kept([&](const ValueAt& at) {
    if (at.column == nullptr || all) {
      is_kept_[at.entity.index() / word_bits] &= ~bit_of(at.entity.index());
    }
  });
  std::erase_if(kept_, [&](Entity holder) { return !test_bit(is_kept_.data(), holder.index()); });
}

void RefIndex::null_dead_in_written() {
  // The bit of a holder that has gone would stand for the next owner of its slot.
  checked_.any_written() ? drop_kept(false) : void();
  check_written();
}

void RefIndex::check_written() {
  if (!checked_.any_written()) {
    return;
  }
  const bool lent =
      std::max(component.lent_in.load(), checked_.tracker().looped_in.load()) > tick_began_;
  const bool keeps =
      lent && (store_.directory().stable_rows || component.is_sparse() || component.links);
  checked_.for_each_written([&](const ValueAt& at) {
    null_dead(at);
    read(at);
    keeps ? keep(at.entity) : void();
  });
  checked_.advance();
  read_.advance();
}

void RefIndex::end_tick() {
  const Directory& directory = store_.directory();
  const bool references_ended =
      !component.is_sparse() && !component.links && directory.references_from > tick_began_ + 1;
  for_each_kept([&](const ValueAt& at) {
    if (at.column != nullptr) {
      null_dead(at);
      read(at);
    }
  });
  drop_kept(references_ended);
  check_written();
  tick_began_ = directory.era;
}

void RefIndex::null_dead_in_unread() noexcept {
  for_each_kept([&](const ValueAt& at) { at.column != nullptr ? null_dead(at) : void(); });
  checked_.for_each_written([&](const ValueAt& at) { null_dead(at); });
}

void RefIndex::null_refs_to(Entity target) noexcept {
  const bool caught_up = !read_.any_written();
  refs_.take_edges_to(target, [&](Entity holder, std::uint64_t label) {
    if (component.links) {
      const Graph& links = *component.links;
      const auto link = static_cast<Graph::Index>(label);
      if (link < links.index_limit() && links[link].ends[Graph::from] == holder &&
          null_ref(*component.schema, links.value(link), label >> link_bits_in_label, target)) {
        note_link_written(component, link);
      }
      return;
    }
    const Location location = store_.entities().locate(holder);
    for_each_value({holder, component.columns.find(location.chunk()), location.row()},
                   [&](void* value, Graph::Index /*link*/) {
                     return null_ref(*component.schema, value, label, target);
                   });
  });
  // The index knows what it has written itself. Reading a long list again for each of its members
  // that dies would take quadratic time.
  if (caught_up && read_.any_written() && !has_fact(*component.schema, loses_refs)) {
    read_.advance();
  }
}

void RefIndex::trim() {
  refs_.graph.trim();
  if (component.links) {
    read_.rewind();
    checked_.rewind();
    read_.tracker().written_flag->store(true, std::memory_order_relaxed);
  }
}

} // namespace muster::detail
