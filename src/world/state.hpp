#pragma once

#include "base/arena.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/unwind.hpp"
#include "events/event_store.hpp"
#include "jobs/job_context.hpp"
#include "observers/hooks.hpp"
#include "observers/removals.hpp"
#include "observers/rules.hpp"
#include "observers/watches.hpp"
#include "query/plans.hpp"
#include "relations/refs.hpp"
#include "resources/resource_store.hpp"
#include "resources/string_table.hpp"
#include "storage/store.hpp"
#include "world/command_queue.hpp"
#include "world/declarations.hpp"
#include "world/withdrawals.hpp"
#include "world/world_refs.hpp"

#include <muster/edits/core.hpp>
#include <muster/world/options.hpp>

#include <array>
#include <memory>

namespace muster {
class World;
}

namespace muster::detail {

/// A part of a later layer, such as a pipeline, that lives in the world's memory and ends with it.
class Attachment : public Boxed {
public:
  /// Ends the user's objects, while the world can still be read.
  virtual void finalize(FirstError& error) noexcept = 0;
  /// Gives back working memory.
  virtual void trim() noexcept = 0;
  /// Error: bad_argument, if a part of it that stays needs something of those modules.
  virtual void require_independent(const ModuleUnload& /*unloading*/) const {}
  /// Ends the user's objects that those modules made.
  virtual void forget_module(const ModuleUnload& /*unloading*/, FirstError& /*error*/) noexcept {}

protected:
  ~Attachment() = default;
};

/// Holds values of a world's types outside it.
class Copy {
public:
  /// Ends all its values, if some need the code of those modules.
  virtual void forget_module(const ModuleUnload& unloading) noexcept = 0;

protected:
  ~Copy() = default;
};

/// The queue of a world. Calls that hooks make while it is applied go to a second one, and so on
/// in turn, which keeps them in call order.
struct Timing {
  explicit Timing(std::pmr::memory_resource& memory)
      : queues{CommandQueue(memory), CommandQueue(memory)} {}

  std::array<CommandQueue, 2> queues;
  std::size_t filling = 0;
  bool settling = false;
  FirstError error;  ///< For the end of the outermost scope.
  FirstError parked; ///< For the next flush.
};

// A base, so that it is made before WorldCore and ends after it.
struct WorldMemory {
  CountedMemory memory;
};

/// The parts of one world. It has no behaviour of its own, and never moves.
struct WorldState final : WorldMemory, WorldCore {
  WorldState(std::pmr::memory_resource& upstream, const WorldOptions& options)
      : WorldMemory{CountedMemory(upstream)}, WorldCore(memory), declarations(memory),
        strings(memory), store(memory, directory, shared), hooks(memory, *this, store),
        timing(memory), plans(memory, store), watches(memory, store), removals(memory),
        refs(memory, store), rules(memory, store), entity_buffers(memory),
        withdrawals(memory, directory.entities), resources(memory),
        events(memory, *this, options.backlog), own_context(memory, nullptr), doomed(&memory),
        attachments(&memory), copies(&memory), stable_rows(options.stable_rows) {}

  Declarations declarations;
  StringTable strings;
  Store store;
  Hooks hooks;
  Timing timing;
  Plans plans;
  Watches watches;
  Removals removals;
  Refs refs;
  Rules rules;
  Spares<EntityBuffer> entity_buffers;
  Withdrawals withdrawals;
  Resources resources;
  EventLogs events;
  Box<Executor> own_executor;
  Executor* executor = nullptr; ///< Null for one thread.
  JobContext own_context;
  JobContext* job_context =
      &own_context; ///< That of the running system, while the world is not shared.
  const JobScope*& (*innermost_scope)() noexcept = &JobScope::innermost;
  bool overlapping = false;  ///< The world is shared among systems, and not just one loop's jobs.
  SpinLock cancelling;       ///< Held to cancel a hook while the world is shared.
  std::uint64_t batches = 0; ///< Numbers the batches of ParallelCommands.
  Attachment* task_memory = nullptr;
  Attachment* residency = nullptr; ///< What it keeps on a GPU.
  Vector<Entity> doomed;           ///< By destroy_later, in call order.
  Vector<Box<Attachment>> attachments;
  Vector<std::weak_ptr<Copy>> copies;
  WorldRefs handles;
  World* owner = nullptr;
  std::uint32_t running_pipelines = 0;
  bool stable_rows;
  bool ending = false;
};

/// For a core that is not the disposed one.
inline WorldState& state_of(WorldCore& core) noexcept { return static_cast<WorldState&>(core); }

inline WorldState& state_of(WorldCore& core, const char* call) {
  if (core.disposed) [[unlikely]] {
    fail_disposed(call);
  }
  return state_of(core);
}

} // namespace muster::detail
