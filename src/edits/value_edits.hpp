#pragma once

// The engine's steps that add, overwrite and remove one value. They are inlined into its runs.

#include "edits/engine.hpp"

namespace muster::detail {

MUSTER_INLINE void Engine::put_at(Entity entity, Location location, Component& component,
                                  const Value& value, bool overwrite, bool ends_call) {
  Column* column = component.columns.find(location.chunk());
  const std::uint32_t row = location.row();
  const Signals signals = component.observed;
  const ValueAt place{entity, column, row};
  ends_call = ends_call && !feed_.is_end_requested();
  if (column != nullptr && column->holds(row)) {
    if (overwrite) {
      feed_.tell((signals & on::written) != 0 ? signals : 0, on::make_room, entity, &component,
                 std::size_t{1});
      assign_value(*column, row, value);
      feed_.tell(signals, on::written, place, ends_call);
    }
  } else if (column != nullptr && !column->in_table() &&
             (signals & (on::displace | on::reshaping | on::reshaped)) == 0) {
    feed_.tell(signals, on::make_room, entity, &component, std::size_t{1});
    construct_value(*column, row, value);
    column->present.set(row);
    feed_.tell(signals, on::added, place, ends_call);
  } else {
    insert_observed(entity, store_.row_at(location), component, value, ends_call);
  }
}

/// Does all that can fail, and then tells those that run the user's code. `signals` are those of
/// the edit that it is part of.
MUSTER_INLINE void Engine::prepare_removal(Entity entity, Row row, const Column& column,
                                           Signals signals) {
  Component& component = *column.component;
  const auto make_room = [&](Signals wanted) {
    feed_.tell((wanted & (on::dropping | on::reshaping | on::removed)) != 0 ? wanted : 0,
               on::make_room, entity, &component, std::size_t{1});
  };
  make_room(signals);
  if ((component.observed & on::will_remove) != 0) {
    column.in_table() ? prepare_erase(store_, row, component) : void();
    feed_.tell_all(on::will_remove, ValueAt{entity, &column, row.index});
    make_room(signals | component.observed); // A hook may have subscribed, or read a log.
  }
}

MUSTER_INLINE void Engine::erase_prepared(Entity entity, Row row, Column& column) {
  const Component& component = *column.component;
  erase(store_, row, column,
        [&] { feed_.tell(component.observed, on::dropping, ValueAt{entity, &column, row.index}); });
  feed_.tell(component.observed, on::removed, entity, component);
}

MUSTER_INLINE void Engine::remove_at(Entity entity, Location location, Component& component) {
  Column* column = component.columns.find(location.chunk());
  if ((component.observed & link_type_bit) != 0) {
    links.unlink_all(component, entity, Graph::from);
  } else if (column == nullptr || !column->holds(location.row())) {
    return;
  } else if (const Row row = store_.row_at(location);
             !location.alive() && count_retained(row) == 1) {
    destroy_row(entity, row, Ending::all, signals_at(row));
  } else {
    // A marker decides which queries see the entity, whatever they name.
    const bool marker = component.info.marker != Marker::none;
    const Signals wider = marker ? signals_at(row) : 0;
    prepare_removal(entity, row, *column, wider | component.observed);
    const Signals signals = wider | component.observed;
    const Component* subject = marker ? nullptr : &component;
    feed_.tell(wider, on::make_room, entity, subject, std::size_t{1});
    feed_.tell(signals, on::reshaping, entity, subject);
    const OnExit close([&] { feed_.tell(signals, on::reshaped, entity, subject); });
    erase_prepared(entity, row, *column);
  }
}

} // namespace muster::detail
