#pragma once

#include "base/arena.hpp"
#include "base/unwind.hpp"
#include "world/records.hpp"

#include <muster/base/box.hpp>
#include <muster/base/executor.hpp>
#include <muster/edits/entitlements.hpp>

#include <string_view>

namespace muster::detail {

struct WorldState;

/// What the parameters of a system allow.
struct Entitlements {
  explicit Entitlements(std::pmr::memory_resource& memory) : uses(&memory) {}

  std::string_view system;
  Vector<Use> uses;
  bool whole_world = false;
  bool alone = false; ///< It overlaps no other system.
};

/// One line of work that may run beside others: a system, or a job of a parallel loop. While the
/// world is shared, all that such work would write into the world's bookkeeping goes here instead.
struct JobContext {
  JobContext(std::pmr::memory_resource& memory, JobContext* owner)
      : parent(owner), scratch(memory), records(memory), jobs(&memory) {}

  [[nodiscard]] bool is_job() const noexcept { return parent != nullptr; }
  [[nodiscard]] JobContext& root() noexcept { return is_job() ? *parent : *this; }

  /// Reuses the memory of the records, its jobs' too. None may be left.
  void forget_records() noexcept;
  void trim() noexcept;

  JobContext* parent;
  const Entitlements* entitlements = nullptr;
  /// Its system is running, and is not inside a parallel loop.
  bool direct = false;
  /// Open loops, counted from 1 because a job context's outermost loop applies no queue.
  std::uint32_t depth = 1;
  Arena scratch;

  Arena records;
  RecordList after_loop;                ///< Calls and events of a job.
  RecordList after_stage;               ///< Calls of ParallelCommands.
  bool keeps_records = false;           ///< A Pending may point into them.
  const std::uint64_t* batch = nullptr; ///< Changes when every Pending so far is spent.

  FirstError error;
  Vector<Box<JobContext>> jobs;
};

/// Makes `job context` the one that this thread works in, for one world.
class JobScope {
public:
  JobScope(WorldState& state, JobContext& job_context) noexcept;
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;
  ~JobScope();

  /// Where this thread keeps its innermost scope. A plugin with its own copy of the library has
  /// another thread_local, so a world always asks the copy that made it.
  static const JobScope*& innermost() noexcept;
  /// Null on a thread that is not working for the world.
  static JobContext* find(const WorldState& state) noexcept;

private:
  const WorldState& state_;
  JobContext& job_context_;
  const JobScope* outer_;
};

/// The job context of the running system or job, else the world's own. Null on a thread that has no
/// part in a shared world.
JobContext* find_job_context(WorldState& state) noexcept;
/// Error: during_iteration, in place of null.
JobContext& current_job_context(WorldState& state, const char* call);

/// Error: during_iteration, inside a parallel loop.
void require_outside_job(WorldState& state, const char* call, std::string_view advice);
/// For a call that changes the world's bookkeeping. Errors, while the world is shared: undeclared
/// in a system that overlaps others, else during_iteration.
void require_unshared(WorldState& state, const char* call,
                      std::string_view advice = "do it before the loop");

} // namespace muster::detail
