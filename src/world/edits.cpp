#include <muster/world/edits.hpp>

#include "storage/rows.hpp"
#include "world/apply.hpp"
#include "world/timing.hpp"

namespace muster::detail {
namespace {

// The name of the public call, for error messages.
const char* name_of(Edit edit) noexcept {
  constexpr std::array names{"spawn", "clone",  "destroy", "add",
                             "set",   "remove", "enable",  "enable"};
  return names[static_cast<std::size_t>(edit)];
}

void apply_now(WorldState& state, const Command& command) {
  Scope scope(state);
  apply(state, command);
  scope.close();
}

MUSTER_INLINE void submit(WorldState& state, Route route, Command command) {
  if (CommandQueue* queue = queue_for(state, route)) {
    enqueue(state, *queue, command);
    return;
  }
  if (state.directory.entities.locate(command.entity).alive()) {
    apply_now(state, Command(command));
  } else if (command.edit != Edit::destroy) {
    const std::string_view type = command.component != nullptr ? command.component->info.name : "";
    fail_dead({name_of(command.edit), type, command.entity});
  }
}

// Issues the handle of a spawn or clone, and carries it out or queues it.
MUSTER_INLINE Entity submit_new(WorldState& state, CommandQueue* queue, Command command) {
  command.entity = state.directory.entities.issue();
  if (queue == nullptr) {
    apply_now(state, Command(command));
    return command.entity;
  }
  OnExit undo([&state, entity = command.entity] { state.directory.entities.release(entity); });
  enqueue(state, *queue, command);
  undo.dismiss();
  return command.entity;
}

bool has_hooks(const WorldState& state, const Bundle& bundle) noexcept {
  return !state.hooks.empty() && (state.hooks.watch_queries() ||
                                  std::ranges::any_of(bundle.parts, [](const Bundle::Part& part) {
                                    return part.component->observers != 0;
                                  }));
}

} // namespace

Entity spawn_values(Route route, const BundleKey& key, const Value* values) {
  WorldState& state = state_of(*route.core, "spawn");
  return submit_new(state, queue_for(state, route),
                    {.edit = Edit::spawn, .values = values, .bundle = &state.store.bundle(key)});
}

Entity try_spawn_cells(WorldCore& core, const BundleKey& key, std::byte** cells) {
  if (core.depth != 0) {
    return {};
  }
  WorldState& state = state_of(core);
  const Bundle& bundle = state.store.bundle(key);
  return has_hooks(state, bundle) ? Entity{} : spawn_cells(state.store, bundle, cells);
}

Entity clone(Route route, Entity original) {
  WorldState& state = state_of(*route.core, "clone");
  CommandQueue* queue = queue_for(state, route);
  if (queue == nullptr) {
    const Location location = state.directory.entities.locate(original);
    if (!location.alive()) {
      fail_dead({"clone", {}, original});
    }
    if (location.placed()) {
      require_copyable(state.store, original);
    }
  }
  return submit_new(state, queue, {.edit = Edit::clone, .original = original});
}

void destroy(Route route, Entity entity) {
  if (route.core->depth == 0 && route.queue == nullptr) {
    WorldState& state = state_of(*route.core);
    const Location location = state.directory.entities.locate(entity);
    if (location.placed() && state.hooks.empty() && state.store.row_at(location).chunk->plain) {
      destroy(state.store, entity, location);
      return;
    }
  }
  submit(state_of(*route.core, "destroy"), route, {.edit = Edit::destroy, .entity = entity});
}

void destroy_later(Route route, Entity entity) {
  WorldState& state = state_of(*route.core, "destroy_later");
  if (state.directory.entities.locate(entity).alive()) {
    state.doomed.push_back(entity);
  }
}

void enable(Route route, Entity entity, bool on) {
  submit(state_of(*route.core, "enable"), route,
         {.edit = on ? Edit::enable : Edit::disable, .entity = entity});
}

void edit_component(Route route, Edit edit, Entity entity, const ComponentInfo& type,
                    const Value* value) {
  if (route.core->disposed) {
    fail_disposed({name_of(edit), type.name, entity});
  }
  WorldState& state = state_of(*route.core);
  submit(
      state, route,
      {.edit = edit, .entity = entity, .component = &state.store.component(type), .values = value});
}

// A batch is queued even when it acts at once. The queue then holds a copy of the value, which
// may be one that the batch overwrites or moves.
void edit_matches(Route route, Edit edit, QueryPlan* plan, const ComponentInfo* type,
                  const Value* value) {
  WorldState& state = state_of(*route.core);
  Scope scope(state);
  Component* component = type != nullptr ? &state.store.component(*type) : nullptr;
  enqueue(state, *queue_for(state, route),
          {.edit = edit, .component = component, .values = value, .match = plan->match});
  scope.close();
}

BulkSpawn::BulkSpawn(Route route, const BundleKey& key, std::size_t count)
    : core_(route.core), queue_(queue_for(state_of(*core_, "spawn_many"), route)),
      scope_(*core_, "spawn_many"), bundle_(&state_of(*core_).store.bundle(key)) {
  core_->directory.entities.reserve(count);
  if (queue_ == nullptr) {
    state_of(*core_).store.reserve_rows(*bundle_->archetype, count);
  }
  entities_.resize(count);
}

BulkSpawn::~BulkSpawn() {
  if (added_ == 0) {
    return;
  }
  WorldState& state = state_of(*core_);
  if (queue_ == nullptr) {
    state.hooks.forget_due();
  }
  while (added_-- > 0) {
    destroy(state.store, entities_[added_]);
  }
}

void BulkSpawn::add(const Value* values) {
  Command command{.edit = Edit::spawn, .values = values, .bundle = bundle_};
  command.continued = added_ + 1 < entities_.size() || queue_ == nullptr;
  entities_[added_] = submit_new(state_of(*core_), queue_, command);
  ++added_;
}

void BulkSpawn::fill(const Value* values) {
  WorldState& state = state_of(*core_);
  if (queue_ == nullptr && bundle_->plain_cells && !has_hooks(state, *bundle_)) {
    spawn_copies(state.store, *bundle_, values, entities_, added_);
  }
  while (added_ < entities_.size()) {
    add(values);
  }
}

std::vector<Entity> BulkSpawn::finish() {
  added_ = 0;
  if (queue_ == nullptr) {
    WorldState& state = state_of(*core_);
    state.hooks.run_due(state.timing.error);
  }
  scope_.close();
  return std::move(entities_);
}

} // namespace muster::detail
