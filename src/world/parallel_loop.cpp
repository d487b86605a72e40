#include <muster/world/parallel_loop.hpp>

#include "base/thread_pool.hpp"
#include "world/state.hpp"

namespace muster::detail {
namespace {

void run_in_job_lanes(WorldState& state, JobContext& job_context, std::span<const Slice> slices,
                      const SliceJob& job, FirstError& error) noexcept {
  // The world counts as shared on one thread too, so that a loop behaves the same on any number.
  const bool was_shared = state.shared;
  const bool was_direct = std::exchange(job_context.direct, false);
  if (!was_shared) {
    state.shared = true;
  }
  error.attempt([&] {
    run_jobs(state.executor, slices.size(), [&](std::size_t number) {
      JobContext& own = *job_context.jobs[number];
      const JobScope scope(state, own);
      own.error.attempt([&] { job.run(number, slices[number]); });
    });
  });
  if (!was_shared) {
    state.shared = false;
  }
  job_context.direct = was_direct;
}

void merge_job_lanes(WorldState& state, JobContext& job_context, std::size_t count,
                     FirstError& error) noexcept {
  RecordList calls;
  for (const Box<JobContext>& job : std::span(job_context.jobs).first(count)) {
    error.absorb(job->error);
    calls.take_over(job->after_loop);
    job_context.after_stage.take_over(job->after_stage);
  }
  job_context.keeps_records = job_context.keeps_records || !job_context.after_stage.empty();
  if (calls.empty()) {
    return;
  }
  // Replaying runs destructors, and a loop in one of those must not reuse the memory.
  const bool kept = std::exchange(job_context.keeps_records, true);
  calls.replay(state, nullptr, error);
  if (!kept && job_context.after_stage.empty()) {
    job_context.forget_records();
  }
}

} // namespace

SplitLoop::SplitLoop(WorldCore& core, QueryPlan& plan, const ParallelOptions& options)
    : core_(&core), scratch_(core) {
  if (options.grain == 0) {
    fail(Errc::bad_argument, {"par_each"}, "the grain must be at least 1");
  }
  slices_ = cut_into_slices(plan, options.grain, scratch());
}

void SplitLoop::run_slices(const SliceJob& job) const {
  WorldState& state = state_of(*core_);
  JobContext& job_context = current_job_context(state, "par_each");
  FirstError error;
  if (job_context.is_job()) {
    // The outer loop has the threads.
    for (std::size_t number = 0; number < slices_.size(); ++number) {
      error.attempt([&] { job.run(number, slices_[number]); });
    }
  } else {
    while (job_context.jobs.size() < slices_.size()) {
      job_context.jobs.push_back(Box<JobContext>::make(state.memory, state.memory, &job_context));
    }
    run_in_job_lanes(state, job_context, slices_, job, error);
    merge_job_lanes(state, job_context, slices_.size(), error);
  }
  error.rethrow();
}

} // namespace muster::detail
