// The front of the structural calls. It checks what must be checked at the call, and sends each
// edit to the engine, to a queue, or while the world is shared to a recording.

#include <muster/world/edits.hpp>

#include "world/state.hpp"

#include <muster/world/parallel_commands.hpp>

namespace muster::detail {

namespace {

// A handle issued inside a job would depend on which job came first.
MUSTER_INLINE WorldState& state_to_spawn_in(Route route, const char* call) {
  return unshared_state_of(*route.core, call, "use ParallelCommands");
}

Call call_of(const Edit& edit) noexcept {
  return {name_of(edit.verb), edit.type() != nullptr ? edit.type()->name : "", edit.entity};
}

void apply_now(WorldState& state, const Edit& edit) {
  Scope scope(state);
  state.engine.apply(edit);
  scope.close();
}

MUSTER_NOINLINE void record(Route route, const Edit& edit) {
  if (route.core->disposed) {
    edit.type() != nullptr&& edit.verb <= Verb::disable ? fail_disposed(call_of(edit))
                                                        : fail_disposed(name_of(edit.verb));
  }
  state_of(*route.core).jobs.record_after_loop(route.queue, edit);
}

MUSTER_NOINLINE void apply_to_the_living(WorldState& state, const Edit& edit) {
  const EntityIndex& entities = state.directory.entities;
  if ((edit.verb == Verb::link || edit.verb == Verb::relink) &&
      !entities.locate(edit.other).alive()) {
    fail(Errc::dead_entity, call_of(edit),
         "its target, " + describe(edit.other) + ", is not alive");
  }
  if (Engine::reaches(edit, entities.locate(edit.entity))) {
    apply_now(state, edit);
  } else if (edit.verb != Verb::destroy) {
    fail_dead(call_of(edit));
  }
}

/// For an edit of one entity that exists. The copies let the usual path keep `edit` in registers.
MUSTER_INLINE void route_edit(Route route, Edit edit) {
  if (route.core->shared) [[unlikely]] {
    record(route, Edit(edit));
    return;
  }
  WorldState& state = state_of(*route.core);
  if (edit.type() != nullptr) {
    state.store.component(*edit.type()); // A type that cannot be used is the call's own error.
  }
  if (EditQueue* queue = state.deferred.queue_for(route)) {
    state.deferred.push(*queue, edit);
  } else {
    apply_to_the_living(state, Edit(edit));
  }
}

MUSTER_NOINLINE void edit_component_now(WorldState& state, Verb verb, Entity entity,
                                        const ComponentInfo& type, const Value* value) {
  const Edit edit = entity_edit(verb, entity, &type, value != nullptr ? *value : Value{});
  Component& component = state.store.component(type);
  if (!Engine::reaches(edit, state.directory.entities.locate(entity))) {
    fail_dead(call_of(edit));
  }
  Scope scope(state);
  state.engine.apply(edit, component);
  scope.close();
}

MUSTER_NOINLINE void destroy_observed(Route route, Entity entity) {
  route_edit(route, entity_edit(Verb::destroy, entity));
}

/// Issues the handle of a spawn or copy, and carries it out or queues it.
MUSTER_INLINE Entity route_new(WorldState& state, EditQueue* queue, Edit edit) {
  edit.entity = state.engine.reserve_entity();
  OnExit undo([&state, entity = edit.entity] { state.engine.release_if_reserved(entity); });
  queue != nullptr ? state.deferred.push(*queue, edit) : apply_now(state, Edit(edit));
  undo.dismiss();
  return edit.entity;
}

const Bundle& allowed_bundle(WorldState& state, const BundleKey& key) {
  const Bundle& bundle = state.store.bundle(key);
  state.engine.check_spawn(bundle);
  return bundle;
}

Entity copy_entity(Route route, const Edit& edit) {
  const char* call = name_of(edit.verb);
  WorldState& state = state_to_spawn_in(route, call);
  EditQueue* queue = state.deferred.queue_for(route);
  if (queue == nullptr) {
    const Location location = state.directory.entities.locate(edit.other);
    if (!location.alive()) {
      fail_dead({call, {}, edit.other});
    }
    if (location.placed()) {
      state.prefabs.require_copyable(edit.other, call);
    }
  }
  return route_new(state, queue, edit);
}

// A batch is queued even when it acts at once. The queue then holds a copy of the value, which
// may be one that the batch overwrites or moves.
void edit_matches(Route route, const Edit& edit) {
  Scope scope(*route.core);
  route_edit(route, edit);
  scope.close();
}

} // namespace

Entity spawn_values(Route route, const BundleKey& key, const Value* values) {
  WorldState& state = state_to_spawn_in(route, "spawn");
  allowed_bundle(state, key);
  return route_new(state, state.deferred.queue_for(route), spawn_edit(key, values));
}

Spawned try_spawn_cells(WorldCore& core, const BundleKey& key) {
  WorldState& state = state_of(core);
  return core.depth == 0 ? state.engine.try_spawn_cells(state.store.bundle(key)) : Spawned{};
}

void destroy(Route route, Entity entity) {
  if (route.core->depth != 0 || route.queue != nullptr ||
      !state_of(*route.core).engine.try_destroy(entity)) {
    destroy_observed(route, entity);
  }
}

void edit_component(Route route, Verb verb, Entity entity, const ComponentInfo& type,
                    const Value* value) {
  if (route.core->depth == 0 && route.queue == nullptr) {
    edit_component_now(state_of(*route.core), verb, entity, type, value);
  } else {
    route_edit(route, entity_edit(verb, entity, &type, value != nullptr ? *value : Value{}));
  }
}

void edit_link(Route route, Verb verb, Entity from, Entity to, const ComponentInfo& type) {
  const Value value = verb == Verb::link ? *type.value_type().make : Value{};
  route_edit(route, entity_edit(verb, from, &type, value, to));
}

Entity submit(Route route, const Edit& edit) {
  if (edit.makes_entity()) {
    return edit.verb == Verb::spawn ? spawn_values(route, edit.bundle(), edit.values())
                                    : copy_entity(route, edit);
  }
  if (route.core->shared || (!edit.is_batch && edit.verb != Verb::destroy_later)) {
    route_edit(route, edit);
  } else if (edit.is_batch) {
    edit_matches(route, edit);
  } else if (route.core->directory.entities.locate(edit.entity).alive()) {
    state_of(*route.core).engine.destroy_later.push_back(edit.entity);
  }
  return {};
}

std::vector<Entity> instantiate_many(Route route, Entity prefab, std::size_t count) {
  state_to_spawn_in(route, "instantiate").directory.entities.reserve(count);
  std::vector<Entity> roots(count);
  for (Entity& root : roots) {
    root = submit(route, copy_edit(Verb::instantiate, prefab));
  }
  return roots;
}

std::size_t checked_count(const WorldCore& core, std::size_t count) {
  if (count > core.directory.limits.entities) {
    fail_limit({"spawn_many"}, core.directory.limits.entities, "entities");
  }
  return count;
}

Pending record_after_stage(Recorder recorder, Edit edit, const Pending* entity,
                           const Pending* other) {
  const char* call = name_of(edit.verb);
  JobContext& owner = *recorder.job_context;
  JobContext& own = recorder.core->shared ? state_of(*recorder.core).jobs.context(call) : owner;
  if (&own.root() != &owner) {
    fail(Errc::undeclared, {call},
         "these are the ParallelCommands of system \"" + std::string(owner.entitlements->system) +
             "\", which is not the one that is running");
  }
  const auto place_of = [&](const Pending& pending) {
    if (pending.core_ != recorder.core || pending.batch_ != *owner.batch) {
      fail(Errc::bad_argument, {call},
           "the Pending is not from this stage of this pipeline; after its stage, find the "
           "entity by its components");
    }
    return pending.made_;
  };
  Entity* made = nullptr;
  if (edit.makes_entity()) {
    made = ::new (own.records.take(sizeof(Entity), alignof(Entity))) Entity;
  }
  if (made != nullptr || entity != nullptr) {
    edit.entity_is_pending = true;
    edit.pending_entity = made != nullptr ? made : place_of(*entity);
  }
  if (other != nullptr) {
    edit.other_is_pending = true;
    edit.pending_other = place_of(*other);
  }
  own.after_stage.record(edit, nullptr, own.records);
  if (!own.is_job()) {
    own.keeps_records = true;
  }
  return {recorder.core, *owner.batch, made};
}

BulkSpawn::BulkSpawn(Route route, const BundleKey& key, std::size_t count)
    : core_(route.core), queue_(state_to_spawn_in(route, "spawn_many").deferred.queue_for(route)),
      scope_(*core_), key_(&key) {
  WorldState& state = state_of(*core_);
  const Bundle& bundle = allowed_bundle(state, key);
  state.directory.entities.reserve(count);
  if (queue_ == nullptr) {
    state.store.reserve_rows(*bundle.archetype, count);
  }
  entities_.resize(count);
}

BulkSpawn::~BulkSpawn() {
  while (added_-- > 0) {
    Engine& engine = state_of(*core_).engine;
    queue_ == nullptr ? engine.unmake(entities_[added_])
                      : engine.release_if_reserved(entities_[added_]);
  }
}

void BulkSpawn::add(const Value* values) {
  Edit edit = spawn_edit(*key_, values);
  edit.continued = added_ + 1 < entities_.size() || queue_ == nullptr;
  entities_[added_] = route_new(state_of(*core_), queue_, edit);
  ++added_;
}

void BulkSpawn::fill(const Value* values) {
  if (WorldState& state = state_of(*core_); queue_ == nullptr) {
    state.engine.try_spawn_copies(state.store.bundle(*key_), values, entities_, added_);
  }
  while (added_ < entities_.size()) {
    add(values);
  }
}

std::vector<Entity> BulkSpawn::finish() {
  added_ = 0;
  if (queue_ == nullptr) {
    state_of(*core_).feed.end_call();
  }
  scope_.close();
  return std::move(entities_);
}

} // namespace muster::detail
