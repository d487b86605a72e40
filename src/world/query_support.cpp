#include <muster/world/query_support.hpp>

#include "world/state.hpp"

namespace muster::detail {

QueryPlan& plan_query(WorldCore& core, const QueryKey& key) {
  WorldState& state = state_of(core, "query");
  QueryPlan* known = state.plans.find(key);
  if (known != nullptr) {
    return *known;
  }
  require_unshared(state, "query", "make the query before the loop");
  return state.plans.add(key);
}

std::vector<Entity> query_entities(QueryPlan& plan) {
  plan.refresh();
  std::vector<Entity> entities;
  entities.reserve(count_matches(plan));
  plan.for_each_entity([&](Entity entity) { entities.push_back(entity); });
  return entities;
}

void edit_each(WorldCore& core, QueryPlan& rows, Request request,
               void (*submit)(const void*, const Request&), const void* context) {
  const bool is_switch = request.edit == Edit::enable || request.edit == Edit::disable;
  request.plan = nullptr;
  rows.for_each_entity([&](Entity entity) {
    if (!is_switch || core.directory.find(*request.type, entity) != nullptr) {
      request.entity = entity;
      submit(context, request);
    }
  });
}

Route direct_route(const WorldRef& world, const char* call) {
  if (world.borrowed()) {
    fail(Errc::undeclared, {call},
         "a system's query edits through Commands; add that parameter and pass it first");
  }
  return {&state_of(*world, call)};
}

void require_same_world(const WorldRef& world, const WorldCore* commands, const char* call) {
  if (&state_of(*world, call) != commands) {
    fail(Errc::bad_argument, {call}, "the query and the Commands belong to different worlds");
  }
}

Scratch::Scratch(WorldCore& core)
    : arena_(&current_job_context(state_of(core), "each").scratch), block_(arena_->mark().block),
      offset_(arena_->mark().offset) {}

Scratch::~Scratch() { arena_->rewind({block_, offset_}); }

std::pmr::memory_resource& Scratch::memory() const noexcept { return *arena_; }

FlexibleLoop::FlexibleLoop(WorldCore& core, QueryPlan& plan) noexcept
    : core_(core.shared ? nullptr : &core), plan_(&plan),
      first_note_(core.shared ? 0 : state_of(core).withdrawals.begin_loop()) {}

FlexibleLoop::~FlexibleLoop() {
  if (core_ != nullptr) {
    state_of(*core_).withdrawals.end_loop();
  }
}

bool FlexibleLoop::skips(Entity entity) const noexcept {
  return core_ != nullptr &&
         state_of(*core_).withdrawals.withdrawn(*plan_->match, entity, first_note_);
}

} // namespace muster::detail
