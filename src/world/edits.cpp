#include <muster/world/edits.hpp>

#include "storage/rows.hpp"
#include "world/apply.hpp"
#include "world/copying.hpp"
#include "world/destruction.hpp"
#include "world/timing.hpp"

namespace muster::detail {

const char* name_of(Edit edit) noexcept {
  constexpr std::array names{"spawn",  "clone",  "destroy", "add",         "set",
                             "remove", "enable", "enable",  "set",         "destroy_later",
                             "link",   "link",   "unlink",  "make_prefab", "instantiate"};
  return names[static_cast<std::size_t>(edit)];
}

namespace {

// A handle issued inside a job would depend on which job came first.
WorldState& state_to_spawn_in(Route route, const char* call) {
  WorldState& state = state_of(*route.core, call);
  if (state.shared) [[unlikely]] {
    require_unshared(state, call, "use ParallelCommands");
  }
  return state;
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
  if (command.reaches(state.directory.entities.locate(command.entity))) {
    apply_now(state, Command(command));
  } else if (command.edit != Edit::destroy) {
    const std::string_view type = command.component != nullptr ? command.component->info.name : "";
    fail_dead({name_of(command.edit), type, command.entity});
  }
}

MUSTER_INLINE void edit_entity(Route route, Edit edit, Entity entity) {
  if (route.core->shared) [[unlikely]] {
    record_after_loop(state_of(*route.core, name_of(edit)), route,
                      {.edit = edit, .entity = entity});
  } else {
    submit(state_of(*route.core), route, {.edit = edit, .entity = entity});
  }
}

MUSTER_NOINLINE void destroy_noticed(Route route, Entity entity) {
  edit_entity(route, Edit::destroy, entity);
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

MUSTER_INLINE bool is_observed(const WorldState& state, const Bundle& bundle) noexcept {
  const auto observed = [](const Bundle::Part& part) { return part.component->observers != 0; };
  return state.store.observed() &&
         (state.hooks.watch_queries() || state.watches.watch_everything() || !state.rules.empty() ||
          std::ranges::any_of(bundle.parts, observed));
}

const Bundle& allowed_bundle(WorldState& state, const BundleKey& key) {
  const Bundle& bundle = state.store.bundle(key);
  if (!state.rules.empty()) {
    state.rules.check_spawn(bundle);
  }
  return bundle;
}

} // namespace

Entity spawn_values(Route route, const BundleKey& key, const Value* values) {
  WorldState& state = state_to_spawn_in(route, "spawn");
  return submit_new(state, queue_for(state, route),
                    {.edit = Edit::spawn, .values = values, .bundle = &allowed_bundle(state, key)});
}

Spawned try_spawn_cells(WorldCore& core, const BundleKey& key) {
  if (core.depth != 0) {
    return {};
  }
  WorldState& state = state_of(core);
  const Bundle& bundle = state.store.bundle(key);
  return is_observed(state, bundle) ? Spawned{} : spawn_cells(state.store, bundle);
}

Entity copy_entity(Route route, Edit edit, Entity original) {
  WorldState& state = state_to_spawn_in(route, name_of(edit));
  CommandQueue* queue = queue_for(state, route);
  if (queue == nullptr) {
    const Location location = state.directory.entities.locate(original);
    if (!location.alive()) {
      fail_dead({name_of(edit), {}, original});
    }
    if (location.placed()) {
      require_clonable(state, original, name_of(edit));
    }
  }
  return submit_new(state, queue, {.edit = edit, .other = original});
}

std::vector<Entity> instantiate_many(Route route, Entity prefab, std::size_t count) {
  state_to_spawn_in(route, "instantiate").directory.entities.reserve(count);
  std::vector<Entity> roots(count);
  for (Entity& root : roots) {
    root = copy_entity(route, Edit::instantiate, prefab);
  }
  return roots;
}

void make_prefab(Route route, Entity root) { edit_entity(route, Edit::make_prefab, root); }

void destroy(Route route, Entity entity) {
  if (route.core->depth == 0 && route.queue == nullptr) {
    WorldState& state = state_of(*route.core);
    const Location location = state.directory.entities.locate(entity);
    if (location.placed() && state.store.row_at(location).chunk->plain &&
        goes_unnoticed(state, *state.store.row_at(location).chunk)) {
      destroy(state.store, entity, location);
      return;
    }
  }
  destroy_noticed(route, entity);
}

void destroy_later(Route route, Entity entity) {
  WorldState& state = state_of(*route.core, "destroy_later");
  if (state.shared) {
    record_after_loop(state, route, {.edit = Edit::destroy_later, .entity = entity});
  } else if (state.directory.entities.locate(entity).alive()) {
    state.doomed.push_back(entity);
  }
}

void enable(Route route, Entity entity, bool on) {
  edit_entity(route, on ? Edit::enable : Edit::disable, entity);
}

void edit_component(Route route, Edit edit, Entity entity, const ComponentInfo& type,
                    const Value* value) {
  if (route.core->shared) [[unlikely]] {
    if (route.core->disposed) {
      fail_disposed({name_of(edit), type.name, entity});
    }
    record_after_loop(state_of(*route.core), route, {edit, entity, &type, value});
    return;
  }
  WorldState& state = state_of(*route.core);
  submit(state, route,
         {.edit = edit == Edit::update ? Edit::set : edit,
          .must_exist = edit == Edit::update,
          .entity = entity,
          .component = &state.store.component(type),
          .values = value});
}

void edit_link(Route route, const Request& request) {
  WorldState& state = state_of(*route.core, name_of(request.edit));
  if (state.shared) {
    record_after_loop(state, route, request);
    return;
  }
  if (request.edit != Edit::unlink && queue_for(state, route) == nullptr &&
      !state.directory.entities.locate(request.target).alive()) {
    fail(Errc::dead_entity, {"link", request.type->name, request.entity},
         "its target, " + describe(request.target) + ", is not alive");
  }
  submit(state, route,
         {.edit = request.edit,
          .entity = request.entity,
          .component = &state.store.component(*request.type),
          .values = request.values,
          .other = request.target});
}

// A batch is queued even when it acts at once. The queue then holds a copy of the value, which
// may be one that the batch overwrites or moves.
void edit_matches(Route route, const Request& request) {
  WorldState& state = state_of(*route.core);
  if (state.shared) {
    record_after_loop(state, route, request);
    return;
  }
  Scope scope(state);
  Component* component = request.type != nullptr ? &state.store.component(*request.type) : nullptr;
  enqueue(state, *queue_for(state, route),
          {.edit = request.edit,
           .component = component,
           .values = request.values,
           .match = request.plan->match});
  scope.close();
}

Entity submit_request(Route route, const Request& request) {
  if (request.edit == Edit::spawn) {
    return spawn_values(route, *request.bundle, request.values);
  }
  if (request.edit == Edit::clone || request.edit == Edit::instantiate) {
    return copy_entity(route, request.edit, request.entity);
  }
  if (request.plan != nullptr) {
    edit_matches(route, request);
  } else if (request.edit == Edit::link || request.edit == Edit::relink ||
             request.edit == Edit::unlink) {
    edit_link(route, request);
  } else if (request.type != nullptr) {
    edit_component(route, request.edit, request.entity, *request.type, request.values);
  } else if (request.edit == Edit::destroy_later) {
    destroy_later(route, request.entity);
  } else {
    edit_entity(route, request.edit, request.entity);
  }
  return {};
}

BulkSpawn::BulkSpawn(Route route, const BundleKey& key, std::size_t count)
    : core_(route.core), queue_(queue_for(state_to_spawn_in(route, "spawn_many"), route)),
      scope_(*core_), bundle_(&allowed_bundle(state_of(*core_), key)) {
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
  while (added_-- > 0) {
    if (queue_ == nullptr) {
      unmake(state, entities_[added_]);
    } else {
      destroy(state.store, entities_[added_]);
    }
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
  if (queue_ == nullptr && bundle_->plain_cells && !is_observed(state, *bundle_)) {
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
