#include "world/apply.hpp"

#include "storage/rows.hpp"

namespace muster::detail {
namespace {

// Collects the hooks of one edit, at no cost where there are none.
class Observed {
public:
  Observed(Hooks& hooks, Entity entity, const Component* component)
      : hooks_((component != nullptr ? component->observers != 0 : !hooks.empty()) ? &hooks
                                                                                   : nullptr),
        entity_(entity) {
    if (hooks_ != nullptr) {
      hooks_->begin_edit(entity, component);
    }
  }

  void note(HookKind kind, const Component& component) const noexcept {
    if (hooks_ != nullptr) {
      hooks_->note(kind, component, entity_);
    }
  }
  void note_all_added(const Store& store) const noexcept {
    if (hooks_ != nullptr) {
      for_each_value(store.row_of(entity_),
                     [&](const Column& column) { note(HookKind::add, *column.component); });
    }
  }
  void end() const noexcept {
    if (hooks_ != nullptr) {
      hooks_->end_edit(entity_);
    }
  }

private:
  Hooks* hooks_;
  Entity entity_;
};

template <class Place> void place_observed(WorldState& state, Entity entity, Place place) {
  const Observed edit(state.hooks, entity, nullptr);
  place();
  edit.note_all_added(state.store);
  edit.end();
}

// A call can reach an entity whose spawn waits in another queue. It gets an empty row now, and
// its values at the spawn's turn.
void place_empty(WorldState& state, Entity entity) {
  const Bundle& nothing = state.store.bundle(bundle_key<>);
  place_observed(state, entity, [&] { place(state.store, entity, nothing, nullptr); });
}

void put(WorldState& state, Entity entity, Component& component, const Value& value,
         bool overwrite) {
  void* present = state.directory.find(component, entity);
  if (present != nullptr && !overwrite) {
    return;
  }
  const Observed edit(state.hooks, entity, &component);
  if (present != nullptr) {
    value.assign_to(present);
  } else {
    insert(state.store, entity, component, value);
  }
  edit.note(present != nullptr ? HookKind::set : HookKind::add, component);
  edit.end();
}

void switch_to(WorldState& state, Entity entity, const Component* component, bool on) {
  const Row row = state.store.row_of(entity);
  Mask* disabled = &row.chunk->disabled;
  if (component != nullptr) {
    if (state.directory.find(*component, entity) == nullptr) {
      fail_missing({"enable", component->info.name, entity}, "add it first");
    }
    disabled = &component->columns.find(row.chunk->id)->disabled;
  }
  const Observed edit(state.hooks, entity, component);
  row.chunk->may_have_disabled = row.chunk->may_have_disabled || !on;
  disabled->assign(row.index, !on);
  edit.end();
}

void remove(WorldState& state, Entity entity, Component& component) {
  if (state.directory.find(component, entity) == nullptr) {
    return;
  }
  if (component.observers != 0) {
    prepare_erase(state.store, entity, component);
    state.hooks.run_removals(entity, state.timing.error, [&](auto note) { note(component); });
  }
  const Observed edit(state.hooks, entity, &component);
  erase(state.store, entity, component);
  edit.end();
}

void destroy(WorldState& state, Entity entity, Location location) {
  if (!state.hooks.empty() && location.placed()) {
    state.hooks.run_removals(entity, state.timing.error, [&](auto note) {
      for_each_value(state.store.row_at(location),
                     [&](const Column& column) { note(*column.component); });
    });
  }
  const Observed edit(state.hooks, entity, nullptr);
  destroy(state.store, entity, location);
  edit.end();
}

void merge_spawn(WorldState& state, const Command& command) {
  for (std::size_t at = 0; at < command.bundle->parts.size(); ++at) {
    put(state, command.entity, *command.bundle->parts[at].component, command.values[at], true);
  }
}

void merge_clone(WorldState& state, Entity entity, Entity original) {
  require_copyable(state.store, original);
  const Row from = state.store.row_of(original);
  // Giving `entity` a value may add a column to the chunk, so the columns are listed first.
  Vector<const Column*> columns(&state.memory);
  for_each_value(from, [&](const Column& column) { columns.push_back(&column); });
  for (const Column* column : columns) {
    Component& component = *column->component;
    put(state, entity, component, {component.info.copy, component.value_in(*column, from.index)},
        true);
    switch_to(state, entity, &component, !column->is_disabled(from.index));
  }
  switch_to(state, entity, nullptr, !from.chunk->disabled.test(from.index));
}

void make_entity(WorldState& state, const Command& command, Location location) {
  const Entity entity = command.entity;
  OnExit undo([&] {
    if (state.directory.entities.locate(entity).reserved()) {
      state.directory.entities.release(entity);
    }
  });
  if (command.edit == Edit::spawn) {
    if (location.reserved()) [[likely]] {
      place_observed(state, entity,
                     [&] { place(state.store, entity, *command.bundle, command.values); });
    } else {
      merge_spawn(state, command);
    }
    return;
  }
  const Location original = state.directory.entities.locate(command.original);
  if (!original.alive()) {
    return;
  }
  if (original.reserved()) {
    place_empty(state, command.original);
  }
  if (location.reserved()) {
    place_observed(state, entity, [&] { place_copy(state.store, entity, command.original); });
  } else {
    merge_clone(state, entity, command.original);
  }
}

// The commonest queued edits, where they are a bit flip and a copy.
bool flip_bit(const Command& command, Location location) {
  const Component* component = command.component;
  if (component == nullptr || component->observers != 0 || component->in_table() ||
      !component->has_plain_cells() || command.must_exist) {
    return false;
  }
  Column* column = component->columns.find(location.chunk());
  if (column == nullptr || command.edit == Edit::enable || command.edit == Edit::disable) {
    return false;
  }
  const std::uint32_t row = location.row();
  if (command.edit == Edit::remove) {
    column->forget(row);
  } else if (command.edit == Edit::set) {
    command.values->assign_to(column->cell(row));
    column->present.set(row);
  } else if (!column->present.test(row)) {
    command.values->construct_at(column->cell(row));
    column->present.set(row);
  }
  return true;
}

MUSTER_NOINLINE void change(WorldState& state, const Command& command, Location location) {
  const Entity entity = command.entity;
  if (command.makes_entity()) {
    make_entity(state, command, location);
    return;
  }
  if (command.edit == Edit::destroy) {
    destroy(state, entity, location);
    return;
  }
  if (location.reserved()) [[unlikely]] {
    place_empty(state, entity);
  }
  if (command.must_exist && state.directory.find(*command.component, entity) == nullptr) {
    fail_missing({"set", command.component->info.name, entity}, "Update<T> only overwrites");
  }
  if (command.edit == Edit::remove) {
    remove(state, entity, *command.component);
  } else if (command.edit == Edit::add || command.edit == Edit::set) {
    put(state, entity, *command.component, *command.values, command.edit == Edit::set);
  } else {
    switch_to(state, entity, command.component, command.edit == Edit::enable);
  }
}

} // namespace

void apply(WorldState& state, const Command& command) {
  const OnExit run_hooks([&] {
    if (!command.continued) {
      state.hooks.run_due(state.timing.error);
    }
  });
  const Location location = state.directory.entities.locate(command.entity);
  if (location.alive() && !flip_bit(command, location)) {
    change(state, command, location);
  }
}

} // namespace muster::detail
