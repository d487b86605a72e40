#include <muster/world/query_support.hpp>

#include "world/state.hpp"

namespace muster::detail {

QueryPlan& plan_query(WorldCore& core, const QueryKey& key) {
  return state_of(core, "query").plans.plan(key);
}

bool query_contains(QueryPlan& plan, Entity entity) noexcept {
  return plan.match->contains(entity);
}

std::vector<Entity> query_entities(WorldCore& core, QueryPlan* plan) {
  if (core.disposed) {
    fail_disposed("entities");
  }
  std::vector<Entity> entities;
  entities.reserve(plan->match->count());
  plan->match->for_each_entity([&](Entity entity) { entities.push_back(entity); });
  return entities;
}

Route direct_route(const WorldRef& world, const char* call) {
  if (world.borrowed()) {
    fail(Errc::undeclared, {call},
         "a system's query edits through Commands; add that parameter and pass it first");
  }
  return {&state_of(*world, call)};
}

Route queued_route(const WorldRef& world, Route commands, const char* call) {
  if (&state_of(*world, call) != commands.core) {
    fail(Errc::bad_argument, {call}, "the query and the Commands belong to different worlds");
  }
  return commands;
}

Scratch::Scratch(WorldCore& core) noexcept
    : core_(&core), block_(state_of(core).scratch.mark().block),
      offset_(state_of(core).scratch.mark().offset) {}

Scratch::~Scratch() { state_of(*core_).scratch.rewind({block_, offset_}); }

std::pmr::memory_resource& Scratch::memory() const noexcept { return state_of(*core_).scratch; }

FlexibleLoop::FlexibleLoop(WorldCore& core, QueryPlan& plan) noexcept
    : core_(&core), plan_(&plan), first_note_(state_of(core).withdrawals.begin_loop()) {}

FlexibleLoop::~FlexibleLoop() { state_of(*core_).withdrawals.end_loop(); }

bool FlexibleLoop::skips(Entity entity) const noexcept {
  return state_of(*core_).withdrawals.withdrawn(*plan_->match, entity, first_note_);
}

} // namespace muster::detail
