#pragma once

#include "storage/rows.hpp"
#include "world/state.hpp"

namespace muster::detail {

/// Collects the hooks of one edit and tells the watches, at no cost where there are none. Two of
/// these never nest. After the constructor nothing in it can fail.
class Observed {
public:
  /// `component` is null for an edit of the whole entity.
  Observed(WorldState& state, Entity entity, const Component* component)
      : state_(state), entity_(entity),
        component_(component != nullptr && component->info.marker == Marker::none ? component
                                                                                  : nullptr) {
    if (component_ == nullptr || component_->observers != 0) {
      hooks_ = state.hooks.active();
      watches_ = !state.watches.empty();
    }
    if (hooks_) {
      state.hooks.begin_edit(entity, component_);
    }
    if (watches_) {
      state.watches.begin_edit(entity, component_);
    }
  }

  void note(HookKind kind, const Component& component) const noexcept {
    if (hooks_) {
      state_.hooks.note(kind, component, entity_);
    }
  }
  void note_all_added() const noexcept {
    if (hooks_) {
      for_each_value(state_.store.row_of(entity_),
                     [&](const Column& column) { note(HookKind::add, *column.component); });
    }
  }
  void end() const noexcept {
    if (hooks_) {
      state_.hooks.end_edit(entity_);
    }
    if (watches_) {
      state_.watches.end_edit(entity_, component_);
    }
  }

private:
  WorldState& state_;
  Entity entity_;
  const Component* component_;
  bool hooks_ = false;
  bool watches_ = false;
};

template <class Place> void place_observed(WorldState& state, Entity entity, Place place) {
  const Observed edit(state, entity, nullptr);
  place();
  edit.note_all_added();
  edit.end();
}

} // namespace muster::detail
