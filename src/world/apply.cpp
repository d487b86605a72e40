#include "world/apply.hpp"

#include "storage/rows.hpp"
#include "world/copying.hpp"
#include "world/destruction.hpp"
#include "world/linking.hpp"
#include "world/observed.hpp"

#include <muster/world/links.hpp>

namespace muster::detail {

namespace {

// A call can reach an entity whose spawn waits in another queue. It gets an empty row now, and
// its values at the spawn's turn.
void give_row(WorldState& state, Entity entity) {
  if (state.directory.entities.locate(entity).reserved()) [[unlikely]] {
    const Bundle& nothing = state.store.bundle(bundle_key<>);
    place_observed(state, entity, [&] { place(state.store, entity, nothing, nullptr); });
  }
}

// The new value comes first, as its argument may be a rival's, and may fail.
void insert_in_place_of_rivals(WorldState& state, Entity entity, Component& component,
                               const Value& value) {
  const auto for_each_rival = [&](auto visit) {
    for (std::size_t at = 0; at < state.rules.rivals(component).size(); ++at) {
      Component& rival = *state.rules.rivals(component)[at];
      if (state.directory.find(rival, entity) != nullptr) {
        visit(rival);
      }
    }
  };
  for_each_rival([&](Component& rival) { prepare_removal(state, entity, rival); });
  const Observed edit(state, entity, nullptr);
  insert(state.store, entity, component, value);
  const OnExit end([&] { edit.end(); });
  OnExit undo([&] { FirstError().attempt([&] { erase(state.store, entity, component, [] {}); }); });
  for_each_rival([&](Component& rival) { erase_prepared(state, entity, rival); });
  undo.dismiss();
  edit.note(HookKind::add, component);
}

void put_checked(WorldState& state, Entity entity, Component& component, const Value& value,
                 bool overwrite) {
  if (component.observers != 0 && !state.rules.empty()) {
    state.rules.check_add(entity, component);
  }
  put(state, entity, component, value, overwrite);
}

void remove(WorldState& state, Entity entity, Component& component) {
  if (state.directory.find(component, entity) == nullptr) {
    return;
  }
  if (component.links) {
    unlink_all(state, component, entity, Graph::from);
    return;
  }
  if (component.observers != 0 && state.directory.entities.locate(entity).alive()) {
    state.rules.check_remove(entity, component);
  }
  remove_component(state, entity, component);
}

void hide_tree(WorldState& state, Entity root) {
  Component& tag = state.store.component(component_info<Prefab>);
  for (const Entity below : descendants_of(state, root)) {
    put_checked(state, below, tag, default_value<Prefab>, false);
  }
  put_checked(state, root, tag, default_value<Prefab>, false);
}

void merge_spawn(WorldState& state, const Command& command) {
  for (std::size_t at = 0; at < command.bundle->parts.size(); ++at) {
    put(state, command.entity, *command.bundle->parts[at].component, command.values[at], true);
  }
}

void merge_clone(WorldState& state, Entity entity, Entity original) {
  require_clonable(state, original, "clone");
  const Row from = state.store.row_of(original);
  // Giving `entity` a value may add a column to the chunk, so the columns are listed first.
  Vector<const Column*> columns(&state.memory);
  for_each_value(from, [&](const Column& column) { columns.push_back(&column); });
  for (const Column* column : columns) {
    if (Component& component = *column->component; !component.links) {
      put(state, entity, component, {component.info.copy, WholeValue(*column, from.index).get()},
          true);
      switch_to(state, entity, &component, !column->is_disabled(from.index));
    }
  }
  switch_to(state, entity, nullptr, !from.chunk->disabled.test(from.index));
  clone_links(state, entity, original);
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
  if (!state.directory.entities.locate(command.other).alive()) {
    return;
  }
  give_row(state, command.other);
  if (command.edit == Edit::instantiate) {
    if (!location.reserved()) {
      fail(Errc::bad_argument, {"instantiate", {}, entity},
           "the entity was edited through another queue before this call's turn");
    }
    place_instance(state, entity, command.other);
  } else if (location.reserved()) {
    place_clone(state, entity, command.other);
  } else {
    merge_clone(state, entity, command.other);
  }
}

void change_link(WorldState& state, const Command& command) {
  if (!state.directory.entities.locate(command.other).alive()) {
    return;
  }
  if (command.edit == Edit::unlink) {
    unlink(state, *command.component, command.entity, command.other);
  } else {
    give_row(state, command.other);
    link(state, *command.component, command.entity, command.other, *command.values,
         command.edit == Edit::relink);
  }
}

// The commonest queued edits, where they are a bit flip and a copy.
bool flip_bit(const Command& command, Location location) {
  const Component* component = command.component;
  if (component == nullptr || component->observers != 0 || component->tracked ||
      component->in_table() || !component->has_plain_cells() || command.must_exist) {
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
    destroy_entity(state, entity, Retained::stay);
    return;
  }
  give_row(state, entity);
  if (command.must_exist && state.directory.find(*command.component, entity) == nullptr) {
    fail_missing({"set", command.component->info.name, entity}, "Update<T> only overwrites");
  }
  if (command.edit == Edit::remove) {
    remove(state, entity, *command.component);
  } else if (command.edit == Edit::add || command.edit == Edit::set) {
    put_checked(state, entity, *command.component, *command.values, command.edit == Edit::set);
  } else if (command.edit == Edit::enable || command.edit == Edit::disable) {
    switch_to(state, entity, command.component, command.edit == Edit::enable);
  } else if (command.edit == Edit::make_prefab) {
    hide_tree(state, entity);
  } else {
    change_link(state, command);
  }
}

} // namespace

void put(WorldState& state, Entity entity, Component& component, const Value& value,
         bool overwrite) {
  void* present = state.directory.find(component, entity);
  if (present != nullptr && !overwrite) {
    return;
  }
  if (present == nullptr && component.observers != 0 && !state.rules.rivals(component).empty()) {
    insert_in_place_of_rivals(state, entity, component, value);
    return;
  }
  const Observed edit(state, entity, &component);
  if (present != nullptr) {
    const Location location = state.directory.entities.locate(entity);
    assign_value(*component.columns.find(location.chunk()), location.row(), value);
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
  const Observed edit(state, entity, component);
  row.chunk->may_have_disabled = row.chunk->may_have_disabled || !on;
  disabled->assign(row.index, !on);
  edit.end();
}

void apply(WorldState& state, const Command& command) {
  const OnExit run_hooks([&] {
    if (!command.continued) {
      state.hooks.run_due(state.timing.error);
    }
  });
  const Location location = state.directory.entities.locate(command.entity);
  if (command.reaches(location) && !flip_bit(command, location)) {
    change(state, command, location);
  }
}

} // namespace muster::detail
