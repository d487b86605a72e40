#include "jobs/job_context.hpp"

#include "world/state.hpp"

namespace muster::detail {

void JobContext::forget_records() noexcept {
  keeps_records = false;
  records.rewind({});
  for (const Box<JobContext>& job : jobs) {
    job->records.rewind({});
  }
}

void JobContext::trim() noexcept {
  scratch.release();
  if (!keeps_records) {
    records.release();
    jobs.clear();
    release_if_empty(jobs);
  }
}

const JobScope*& JobScope::innermost() noexcept {
  thread_local const JobScope* scope = nullptr;
  return scope;
}

JobScope::JobScope(WorldState& state, JobContext& job_context) noexcept
    : state_(state), job_context_(job_context),
      outer_(std::exchange(state.innermost_scope(), this)) {}

JobScope::~JobScope() { state_.innermost_scope() = outer_; }

JobContext* JobScope::find(const WorldState& state) noexcept {
  for (const JobScope* scope = state.innermost_scope(); scope != nullptr; scope = scope->outer_) {
    if (&scope->state_ == &state) {
      return &scope->job_context_;
    }
  }
  return nullptr;
}

JobContext* find_job_context(WorldState& state) noexcept {
  return state.shared ? JobScope::find(state) : state.job_context;
}

JobContext& current_job_context(WorldState& state, const char* call) {
  JobContext* job_context = find_job_context(state);
  if (job_context == nullptr) {
    fail(Errc::during_iteration, {call},
         "the world is running jobs, and this thread is not one of them; use par_each");
  }
  return *job_context;
}

std::uint32_t& shared_depth(WorldCore& core, const char* call) {
  return current_job_context(state_of(core, call), call).depth;
}

void require_outside_job(WorldState& state, const char* call, std::string_view advice) {
  if (state.shared && current_job_context(state, call).is_job()) {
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
