// Cuts edits into runs, and takes each to its steps.

#include "edits/engine.hpp"

#include "edits/value_edits.hpp"

namespace muster::detail {

const char* name_of(Verb verb) noexcept {
  constexpr std::array names{"add",    "set",   "remove",      "set",         "enable",
                             "enable", "spawn", "destroy",     "link",        "link",
                             "unlink", "clone", "instantiate", "make_prefab", "destroy_later"};
  return names[static_cast<std::size_t>(verb)];
}

namespace {

constexpr std::ptrdiff_t slots_ahead = 16;

bool edits_one_component(const Edit& edit) noexcept {
  return edit.verb <= Verb::disable && edit.subject != nullptr && !edit.is_batch;
}

bool continues_run(const Edit* edit, const Edit* end, const TypeKey* subject) noexcept {
  return edit != end && edit->subject == subject && edit->verb <= Verb::disable && !edit->is_batch;
}

MUSTER_INLINE void prefetch_cell(const Component& component, Location location) noexcept {
  if (const ColumnTable::Entry& entry = component.columns.guess(location.chunk());
      entry.chunk == location.chunk()) {
    prefetch(entry.cells + (location.row() * entry.column->stride));
  }
}

// Sets and removes plain `bitmap` values that nobody observes, and returns the first edit that
// needs more. For a tag there is no branch on the verb, as the two may come in any order.
template <bool IsTag>
MUSTER_NOINLINE const Edit* flip_bits(const EntityIndex& entities, const Component& component,
                                      const Edit* edit, const Edit* end) noexcept {
  const std::size_t size = component.info.size;
  for (const TypeKey* subject = edit->subject;
       continues_run(edit, end, subject) && edit->verb <= Verb::remove; ++edit) {
    entities.prefetch_slot(edit[std::min(slots_ahead, end - edit - 1)].entity);
    const Location location = entities.locate(edit->entity);
    const ColumnTable::Entry& entry = component.columns.guess(location.chunk());
    if (entry.chunk != location.chunk() || !location.alive() || entry.column->disabled.any() ||
        (!IsTag && edit->verb == Verb::add)) {
      break;
    }
    if (!IsTag && edit->verb == Verb::set) {
      copy_bytes(entry.cells + (location.row() * size),
                 static_cast<const std::byte*>(edit->value.from), size);
    }
    const std::uint32_t word = location.row() / word_bits;
    const Word bit = bit_of(location.row());
    const Word kept = Word{0} - Word{edit->verb != Verb::remove};
    entry.column->present.store(word, (entry.present[word] & ~bit) | (bit & kept));
  }
  return edit;
}

} // namespace

MUSTER_INLINE void Engine::apply_to_component(const Edit& edit, Component& component) {
  Location location = entities_.locate(edit.entity);
  if (!location.placed()) [[unlikely]] {
    if (!reaches(edit, location)) {
      return;
    }
    location = place_if_reserved(edit.entity);
  }
  const bool checked = (component.observed & on::check_edit) != 0 && location.alive();
  if (edit.verb == Verb::remove) {
    if (checked) [[unlikely]] {
      check_change({"remove", component.info.name, edit.entity}, store_.row_at(location), nullptr,
                   &component);
    }
    remove_at(edit.entity, location, component);
    return;
  }
  if (edit.verb >= Verb::enable) {
    set_enabled(edit.entity, &component, edit.verb == Verb::enable);
    return;
  }
  if (edit.verb == Verb::update && store_.directory().find(component, edit.entity) == nullptr) {
    fail_missing({"set", component.info.name, edit.entity}, "Update<T> only overwrites");
  }
  if (checked) [[unlikely]] {
    check_change({"add", component.info.name, edit.entity}, store_.row_at(location), &component,
                 nullptr);
  }
  put_at(edit.entity, location, component, edit.value, edit.verb != Verb::add, !edit.continued);
}

MUSTER_INLINE void Engine::make_entity(const Edit& edit) {
  OnExit undo([&] { release_if_reserved(edit.entity); });
  if (edit.verb != Verb::spawn) {
    if (place_if_reserved(edit.other).alive()) {
      compound_->apply(edit);
    }
    return;
  }
  const Bundle& bundle = store_.bundle(edit.bundle());
  if (entities_.locate(edit.entity).reserved()) [[likely]] {
    place(edit.entity, bundle, edit.values());
    undo.dismiss();
    return;
  }
  for (std::size_t at = 0; at < bundle.parts.size(); ++at) {
    put(edit.entity, *bundle.parts[at].component, edit.values()[at], true);
  }
}

MUSTER_INLINE void Engine::change_link(const Edit& edit) {
  Component& type = store_.component(*edit.type());
  if (edit.verb == Verb::unlink) {
    links.unlink(type, edit.entity, edit.other);
  } else if (place_if_reserved(edit.other).alive()) {
    links.link(type, edit.entity, edit.other, edit.value, edit.verb == Verb::relink);
  }
}

MUSTER_INLINE void Engine::apply_to_entity(const Edit& edit) {
  if (!entities_.locate(edit.entity).alive()) {
    return;
  }
  if (edit.verb == Verb::destroy) {
    destroy(edit.entity, Retained::stay);
    return;
  }
  if (edit.makes_entity()) {
    make_entity(edit);
    return;
  }
  place_if_reserved(edit.entity);
  if (edit.verb <= Verb::disable) {
    set_enabled(edit.entity, nullptr, edit.verb == Verb::enable);
  } else if (edit.verb == Verb::make_prefab) {
    compound_->apply(edit);
  } else {
    change_link(edit);
  }
}

MUSTER_INLINE void Engine::end_call(const Edit& edit) noexcept {
  if (feed_.is_end_requested() && !edit.continued) [[unlikely]] {
    feed_.end_call();
  }
}

// A run: the edits of one component that follow each other.
MUSTER_NOINLINE void Engine::apply_run(const Edit*& next, const Edit* end) {
  const Edit* edit = next++;
  const TypeKey* subject = edit->subject;
  Component& component = store_.component(*edit->type());
  const bool is_bitmap = component.has_plain_cells() && !component.in_table();
  for (; continues_run(edit, end, subject); ++edit) {
    if (is_bitmap && component.observed == 0 && !feed_.is_end_requested()) {
      edit = next = (component.info.tag ? flip_bits<true> : flip_bits<false>)(entities_, component,
                                                                              edit, end);
      if (!continues_run(edit, end, subject)) {
        return;
      }
    }
    next = edit + 1;
    if (end - edit > slots_ahead) {
      entities_.prefetch_slot(edit[slots_ahead].entity);
      prefetch_cell(component, entities_.locate(edit[slots_ahead / 2].entity));
    }
    apply_to_component(*edit, component);
    end_call(*edit);
  }
}

// `next` passes each edit before it is made, so after an error it says where to go on.
void Engine::apply_runs(const Edit*& next, const Edit* end) {
  for (const Edit* next_look = next; next != end;) {
    if (edits_one_component(*next)) {
      apply_run(next, end);
      continue;
    }
    const Edit* edit = next++;
    look_ahead_.from(edit, end, next_look);
    edit->is_batch ? apply_to_matches(*edit) : apply_to_entity(*edit);
    end_call(*edit);
  }
}

void Engine::apply(std::span<const Edit> edits) noexcept {
  const Edit* const end = edits.data() + edits.size();
  for (const Edit* next = edits.data(); next != end;) {
    feed_.attempt([&] { apply_runs(next, end); });
    if (!next[-1].continued) {
      feed_.end_call();
    }
  }
}

void Engine::apply(const Edit& edit) {
  const OnExit close([&] { end_call(edit); });
  const Edit* next = &edit;
  apply_runs(next, next + 1);
}

void Engine::apply(const Edit& edit, Component& component) {
  const OnExit close([&] { end_call(edit); });
  apply_to_component(edit, component);
}

} // namespace muster::detail
