#include "world/maintenance.hpp"

#include "storage/compaction.hpp"
#include "storage/rows.hpp"
#include "world/destruction.hpp"
#include "world/linking.hpp"
#include "world/timing.hpp"

namespace muster::detail {
namespace {

// Runs a step that may call the user's code, and applies what that queued.
template <class Step> void run_step(WorldState& state, FirstError& error, Step step) noexcept {
  error.attempt([&] {
    Scope scope(state);
    step();
    scope.close();
  });
}

void destroy_doomed(WorldState& state, FirstError& error) noexcept {
  // Entities that hooks doom meanwhile wait for the next flush.
  const std::size_t count = state.doomed.size();
  for (std::size_t at = 0; at < count; ++at) {
    error.attempt([&] { destroy(Route{&state}, state.doomed[at]); });
  }
  state.doomed.erase(state.doomed.begin(),
                     state.doomed.begin() + static_cast<std::ptrdiff_t>(count));
}

void trim_working_memory(WorldState& state) {
  for (CommandQueue& queue : state.timing.queues) {
    queue.trim();
  }
  for (const Box<Attachment>& attachment : state.attachments) {
    attachment->trim();
  }
  state.plans.trim();
  state.entity_buffers.trim();
  state.refs.trim();
  state.hooks.trim();
  state.withdrawals.trim();
  state.own_context.trim();
  release_if_empty(state.doomed);
}

} // namespace

void require_idle(const WorldState& state, const char* call) {
  if (state.depth != 0 || state.running_pipelines != 0) {
    fail(Errc::during_iteration, {call},
         "it cannot run inside a loop, hook or system; call it between ticks");
  }
}

void flush(WorldState& state) {
  require_idle(state, "flush");
  FirstError error;
  error.absorb(state.timing.parked);
  if (!state.doomed.empty()) {
    destroy_doomed(state, error);
  }
  if (!state.events.empty()) {
    run_step(state, error, [&] { state.events.tidy(); });
    state.removals.sweep();
  }
  if (state.directory.tracks || !state.watches.empty()) {
    error.attempt([&] { state.refs.apply_queued(); });
    state.watches.sweep();
  }
  if (!state.stable_rows && state.store.first_with_holes() != nullptr) {
    run_step(state, error, [&] { close_holes(state.store); });
  }
  state.directory.era += state.stable_rows ? 0 : 1;
  error.rethrow();
}

void clear(WorldState& state, const ClearOptions& options) {
  require_idle(state, "clear");
  FirstError error;
  state.doomed.clear();
  run_step(state, error, [&] {
    for_each_entity_backwards(state.store, [&](Entity entity) {
      const Hooks::Silence silence(state.hooks, !options.events);
      destroy_entity(state, entity, Retained::go);
      state.hooks.run_due(state.timing.error);
    });
  });
  if (options.compact) {
    error.attempt([&] { compact(state, {.min_bytes = 0}); });
  }
  error.rethrow();
}

CompactStats compact(WorldState& state, const CompactOptions& options) {
  require_idle(state, "compact");
  const std::size_t before = state.memory.bytes();
  FirstError error;
  state.watches.trim();
  run_step(state, error, [&] { state.events.trim(); });
  run_step(state, error, [&] { free_slack(state.store, options.min_bytes); });
  ++state.directory.era;
  trim_working_memory(state);
  const std::size_t dropped = options.strings ? state.strings.rebuild(state) : 0;
  error.rethrow();
  return {before - std::min(before, state.memory.bytes()), dropped};
}

void reserve_rows(WorldCore& core, const BundleKey& key, std::size_t count) {
  WorldState& state = state_of(core, "reserve");
  require_idle(state, "reserve");
  state.directory.entities.reserve(count);
  state.store.reserve_rows(*state.store.bundle(key).archetype, count);
}

void shrink_rows(WorldCore& core, const BundleKey& key) {
  WorldState& state = state_of(core, "shrink");
  require_idle(state, "shrink");
  Scope scope(state);
  shrink(state.store, *state.store.bundle(key).archetype);
  scope.close();
}

MemoryStats measure_memory(const WorldState& state) {
  MemoryStats stats;
  stats.entities = state.directory.entities.size();
  stats.slots = state.directory.entities.capacity();
  stats.pending_destroys = state.doomed.size();
  stats.strings = state.strings.measure();
  stats.total = state.memory.bytes() + sizeof(WorldState);
  for (const Archetype* archetype : state.store.archetypes()) {
    ArchetypeMemory& detail = stats.archetypes.emplace_back();
    for (const Component* component : archetype->components()) {
      detail.components.emplace_back(component->info.name);
    }
    detail.entities = archetype->size();
    detail.capacity = archetype->capacity();
    for (const Chunk* chunk : archetype->chunks()) {
      detail.chunks.push_back({chunk->size, chunk->capacity, chunk->reserved_bytes()});
      detail.used += chunk->used_bytes();
      detail.reserved += chunk->reserved_bytes();
    }
    stats.used += detail.used;
    stats.reserved += detail.reserved;
  }
  for (const Box<Component>& component : state.store.components()) {
    stats.reserved += component->pool.reserved_bytes();
  }
  return stats;
}

void empty_for_good(WorldState& state, FirstError& error) noexcept {
  state.ending = true;
  ++state.depth; // Never closed, so nothing that is queued from here on is applied.
  state.hooks.run_dispose_hooks(error);
  // Any destructor may add to any of these.
  do {
    // Attachments stay in the list, empty, as their handles may still be used.
    for (std::size_t at = state.attachments.size(); at-- > 0;) {
      if (at < state.attachments.size()) {
        state.attachments[at]->finalize(error);
      }
    }
    state.events.close();
    discard_world_queue(state);
    drop_all_links(state);
    for_each_entity_backwards(state.store, [&](Entity entity) { destroy(state.store, entity); });
    for (std::size_t at = 0; at < state.store.components().size(); ++at) {
      drain_pool(*state.store.components()[at], 0);
    }
    state.hooks.cancel_all();
    state.hooks.sweep();
    state.resources.clear();
  } while (!state.hooks.empty() || !state.timing.queues[state.timing.filling].empty());
}

} // namespace muster::detail
