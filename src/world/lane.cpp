#include "world/lane.hpp"

#include "world/state.hpp"

namespace muster::detail {

void Lane::forget_records() noexcept {
  keeps_records = false;
  records.rewind({});
  for (const Box<Lane>& job : jobs) {
    job->records.rewind({});
  }
}

void Lane::trim() noexcept {
  scratch.release();
  if (!keeps_records) {
    records.release();
    jobs.clear();
    release_if_empty(jobs);
  }
}

const LaneScope*& LaneScope::innermost() noexcept {
  thread_local const LaneScope* scope = nullptr;
  return scope;
}

LaneScope::LaneScope(WorldState& state, Lane& lane) noexcept
    : state_(state), lane_(lane), outer_(std::exchange(state.innermost_scope(), this)) {}

LaneScope::~LaneScope() { state_.innermost_scope() = outer_; }

Lane* LaneScope::find(const WorldState& state) noexcept {
  for (const LaneScope* scope = state.innermost_scope(); scope != nullptr; scope = scope->outer_) {
    if (&scope->state_ == &state) {
      return &scope->lane_;
    }
  }
  return nullptr;
}

Lane* find_lane(WorldState& state) noexcept {
  return state.shared ? LaneScope::find(state) : state.lane;
}

Lane& current_lane(WorldState& state, const char* call) {
  Lane* lane = find_lane(state);
  if (lane == nullptr) {
    fail(Errc::during_iteration, {call},
         "the world is running jobs, and this thread is not one of them; use par_each");
  }
  return *lane;
}

std::uint32_t& shared_depth(WorldCore& core, const char* call) {
  return current_lane(state_of(core, call), call).depth;
}

void require_outside_job(WorldState& state, const char* call, std::string_view advice) {
  if (state.shared && current_lane(state, call).is_job()) {
    fail(Errc::during_iteration, {call},
         "it cannot run inside a parallel loop; " + std::string(advice));
  }
}

void require_unshared(WorldState& state, const char* call, std::string_view advice) {
  if (state.shared) [[unlikely]] {
    require_outside_job(state, call, advice);
    require_whole_world(state, nullptr, call); // Which no system has that overlaps others.
  }
}

} // namespace muster::detail
