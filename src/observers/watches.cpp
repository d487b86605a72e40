#include "observers/watches.hpp"

#include "world/state.hpp"

#include <muster/world/query_support.hpp>

namespace muster::detail {

namespace {

bool is_blanket(const WatchState& watch) {
  return !watch.plan.match->filter().requires_one([](const Component* /*any*/) { return true; });
}

} // namespace

WatchState::WatchState(std::pmr::memory_resource& memory, Store& store, QueryPlan& source,
                       const QueryKey& key)
    : plan(source), window(memory, store, key, Window::Mode::watch), notes_(&memory),
      sights_(&memory), places_(&memory), entered_(&memory), exited_(&memory), changed_(&memory) {}

WatchState::Note* WatchState::note_of(Entity entity) noexcept {
  const std::size_t place =
      entity.index() < places_.size() ? places_[entity.index()] : notes_.size();
  return place < notes_.size() && notes_[place].entity == entity ? &notes_[place] : nullptr;
}

void WatchState::merge_notes() {
  std::pmr::unordered_map<Entity, bool> matched(notes_.get_allocator());
  for (const Note& note : notes_) {
    matched[note.entity] |= note.matched_at_read;
  }
  std::erase_if(notes_, [&](Note& note) {
    const auto first = matched.extract(note.entity);
    note = {note.entity, first && first.mapped(), plan.match->contains(note.entity)};
    return !first || !(note.matched_at_read || note.matches);
  });
  for (std::uint32_t at = 0; at < notes_.size(); ++at) {
    if (notes_[at].matches) {
      places_[notes_[at].entity.index()] = at;
    }
  }
  expects_returns = false;
}

WatchReport WatchState::read() {
  if (expects_returns) {
    merge_notes();
  }
  entered_.clear();
  exited_.clear();
  changed_.clear();
  if (primed_) {
    for (const Note& note : notes_) {
      (note.matches ? (note.matched_at_read ? changed_ : entered_) : exited_)
          .push_back(note.entity);
    }
    Visit(plan, {&window}).plan()->for_each_entity([&](Entity entity) {
      if (note_of(entity) == nullptr) {
        changed_.push_back(entity);
      }
    });
  } else {
    plan.match->for_each_entity([&](Entity entity) { entered_.push_back(entity); });
  }
  primed_ = true;
  notes_.clear();
  window.advance();
  return {entered_, exited_, changed_};
}

WatchState::Sight WatchState::look_at(Entity entity) const noexcept {
  Sight sight{plan.match->contains(entity)};
  const Location location = plan.store().entities().locate(entity);
  for (std::size_t at = 0; at < plan.data.size() && sight.matches; ++at) {
    const Column* column =
        plan.data[at].optional ? plan.data[at].component->columns.find(location.chunk()) : nullptr;
    if (column != nullptr &&
        (plan.match->offered(*column, location.row() / word_bits) & bit_of(location.row())) != 0) {
      sight.optionals |= bit_of(at);
    }
  }
  return sight;
}

void WatchState::reserve(std::size_t count) {
  if (primed_) {
    reserve_more(notes_, count);
    places_.resize(std::max(places_.size(), plan.store().entities().slot_count()));
  }
}

void WatchState::begin_edit(Entity entity) noexcept {
  before_ = primed_ ? std::optional(look_at(entity)) : std::nullopt;
}

void WatchState::end_edit(Entity entity) noexcept {
  if (const std::optional<Sight> before = std::exchange(before_, std::nullopt)) {
    note_change(entity, *before);
  }
}

void WatchState::begin_edits(std::span<const Entity> entities, std::size_t slot_count) {
  sights_.clear();
  if (primed_) {
    reserve(entities.size());
    places_.resize(std::max(places_.size(), slot_count));
    std::ranges::transform(entities, std::back_inserter(sights_),
                           [&](Entity entity) { return look_at(entity); });
  }
}

// Those that matched come first, so that a slot's place ends up with its present owner.
void WatchState::end_edits(std::span<const Entity> entities) noexcept {
  for (const bool matched : {true, false}) {
    for (std::size_t at = 0; at < sights_.size(); ++at) {
      if (sights_[at].matches == matched) {
        note_change(entities[at], sights_[at]);
      }
    }
  }
  expects_returns = expects_returns || !sights_.empty();
  sights_.clear();
}

void WatchState::note_change(Entity entity, Sight before) noexcept {
  const Sight now = look_at(entity);
  if (now == before) {
    return;
  }
  Note* note = note_of(entity);
  if (note == nullptr) {
    places_[entity.index()] = static_cast<std::uint32_t>(notes_.size());
    notes_.push_back({entity, before.matches, now.matches});
  } else if (note->matched_at_read || now.matches) {
    note->matches = now.matches;
  } else {
    // It came and went. Forgetting it keeps the notes of a rare reader bounded.
    if (note_of(notes_.back().entity) != nullptr) {
      places_[notes_.back().entity.index()] = static_cast<std::uint32_t>(note - notes_.data());
    }
    *note = notes_.back();
    notes_.pop_back();
  }
}

void WatchState::trim() noexcept {
  release_if_empty(sights_);
  if (notes_.empty()) {
    places_.clear();
    release_if_empty(places_);
    release_if_empty(notes_);
  }
  for (Vector<Entity>* list : {&entered_, &exited_, &changed_}) {
    release_if_empty(*list);
  }
}

Window& Watches::open_window(const QueryKey& key, Window::Mode mode) {
  if (windows_.size() == windows_.capacity()) {
    sweep_windows();
    reserve_more(windows_, windows_.size() + 1);
  }
  return *windows_.emplace_back(Box<Window>::make(memory_, memory_, store_, key, mode));
}

WatchState& Watches::open_watch(QueryPlan& plan, const QueryKey& key) {
  auto watch = Box<WatchState>::make(memory_, memory_, store_, plan, key);
  reserve_more(watches_);
  watch->for_each_component([&](const Component& component) { by_component_.reserve(component); });
  watch->for_each_component([&](Component& component) {
    by_component_.add(component, watch.get());
    store_.observe(component);
  });
  store_.observe_entities();
  blankets_ += is_blanket(*watch) ? 1U : 0U;
  return *watches_.emplace_back(std::move(watch));
}

template <class Visit>
void Watches::for_each_concerned(const Component* component, Visit visit) const {
  if (component != nullptr) {
    std::ranges::for_each(by_component_[*component], [&](WatchState* watch) { visit(*watch); });
  } else {
    std::ranges::for_each(watches_, [&](const Box<WatchState>& watch) { visit(*watch); });
  }
}

void Watches::reserve(std::size_t count) {
  for_each_concerned(nullptr, [&](WatchState& watch) { watch.reserve(count); });
}

void Watches::begin_edit(Entity entity, const Component* component) {
  for_each_concerned(component, [&](WatchState& watch) {
    watch.reserve(1);
    watch.begin_edit(entity);
  });
}

void Watches::end_edit(Entity entity, const Component* component) noexcept {
  for_each_concerned(component, [&](WatchState& watch) { watch.end_edit(entity); });
}

void Watches::begin_edits(std::span<const Entity> entities, std::size_t slot_count) {
  for_each_concerned(nullptr, [&](WatchState& watch) { watch.begin_edits(entities, slot_count); });
}

void Watches::end_edits(std::span<const Entity> entities) noexcept {
  for_each_concerned(nullptr, [&](WatchState& watch) { watch.end_edits(entities); });
}

void Watches::expect_returns() noexcept {
  for_each_concerned(nullptr, [](WatchState& watch) { watch.expects_returns = true; });
}

void Watches::sweep_windows() noexcept {
  std::erase_if(windows_, [](const Box<Window>& window) { return window->handles == 0; });
}

void Watches::sweep() noexcept {
  sweep_windows();
  std::erase_if(watches_, [&](const Box<WatchState>& watch) {
    if (watch->window.handles != 0) {
      return false;
    }
    watch->for_each_component([&](Component& component) {
      by_component_.remove(component, watch.get());
      --component.observers;
    });
    blankets_ -= is_blanket(*watch) ? 1U : 0U;
    return true;
  });
  for (Component* component : store_.tracked()) {
    component->tracked = component->tracker->has_bookmarks();
    component->tracker->find_horizon();
  }
  wind_clocks();
}

void Watches::wind_clocks() noexcept {
  for (const Component* component : store_.tracked()) {
    if (component->tracker->now() > store_.directory().limits.stamp) {
      component->tracker->renumber();
    }
  }
}

void Watches::trim() noexcept {
  sweep();
  for_each_concerned(nullptr, [](WatchState& watch) { watch.trim(); });
}

void retain(Window& window) noexcept { ++window.handles; }
void release(Window& window) noexcept { --window.handles; }
void retain(WatchState& watch) noexcept { retain(watch.window); }
void release(WatchState& watch) noexcept { release(watch.window); }

Window& open_window(WorldCore& core, const QueryKey& key) {
  WorldState& state = state_of(core, "query");
  require_unshared(state, "query", "make the query before the loop");
  return state.watches.open_window(key);
}

WatchState& open_watch(WorldCore& core, const QueryKey& key) {
  WorldState& state = state_of(core, "watch");
  require_unshared(state, "watch");
  return state.watches.open_watch(plan_query(core, key), key);
}

namespace {

template <class Step> auto step_reader(WorldCore& core, const char* call, Step step) {
  WorldState& state = state_of(core, call);
  require_outside_job(state, call, "do it before or after the loop");
  if (state.depth == 0) {
    state.watches.wind_clocks();
  }
  return step();
}

} // namespace

void advance_window(WorldCore& core, Window* window) {
  step_reader(core, "advance", [&] { window->advance(); });
}

WatchReport read_watch(WorldCore& core, WatchState* watch) {
  return step_reader(core, "read", [&] { return watch->read(); });
}

} // namespace muster::detail
