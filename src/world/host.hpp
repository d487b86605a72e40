#pragma once

#include "base/fail.hpp"
#include "edits/replacement.hpp"
#include "relations/entity_names.hpp"
#include "resources/resource_store.hpp"
#include "resources/string_table.hpp"
#include "types/declarations.hpp"
#include "world/attachments.hpp"

#include <muster/edits/core.hpp>

#include <vector>

namespace muster::detail {

/// A world, as a module sees it. A module reads columns from `store`, changes them through
/// `engine`, follows changes on `feed`, and keeps its own state in `attachments`.
struct Host {
  operator WorldCore&() const noexcept { return core; }

  /// Error: during_iteration, inside a loop, hook or system.
  void require_idle(const char* call) const;
  /// Errors: during_iteration, inside a loop or hook; undeclared, in a system without World&.
  void require_readable(const char* call) const;

  /// Declares a type. One that is `unknown` came with a save.
  void declare(const RuntimeType& type, bool unknown) const;
  /// Makes `names`, and declares their component.
  void declare_names() const;
  /// For a whole-world load or rollback.
  [[nodiscard]] Replacement::Parts replacement_parts() const noexcept;
  /// After the commit of that: ends the references that were given out, and the unread events.
  void forget_the_past() const noexcept;
  /// Also after that commit: see Attachment::end_orphans. What those queue is dropped.
  [[nodiscard]] bool end_orphans() const noexcept;
  /// Destroys every entity with its hooks, and drops what those queue. It needs an open scope.
  void end_level() const;
  /// After a load of some entities: nulls the Refs that it gave a dead handle.
  void null_dead_refs() const;

  /// Receives the values of the types that leave with a module.
  class Heir {
  public:
    /// With `trial`, it only throws what it would throw, and changes nothing.
    virtual void take_values(std::vector<Component*> orphans, bool trial) = 0;

  protected:
    ~Heir() = default;
  };
  /// The components that no module which stays has met.
  [[nodiscard]] std::vector<Component*> orphans_of(const ModuleUnload& unloading) const;
  /// Ends the systems, hooks, values and types of some modules. No scope may be open, and the
  /// caller keeps the definitions among them alive until it returns. With no heir, the modules are
  /// types without code. Error: bad_argument, if a system that stays needs something that leaves.
  void unload_modules(const ModuleUnload& unloading, Heir* heir) const;
  /// Whether this copy of the library made the world.
  [[nodiscard]] bool is_from_this_library() const noexcept;

  WorldCore& core;
  const Directory& directory;
  CountedMemory& memory;
  Store& store;
  Engine& engine;
  Feed& feed;
  const Declarations& declarations;
  Resources& resources;
  StringTable& strings;
  const Box<EntityNames>& names; ///< It is null until the first name.
  Attachments& attachments;
  mutable std::uint64_t pasts_forgotten = 0; ///< It counts whole-world loads and rollbacks.
  mutable std::uint64_t levels_ended = 0;    ///< It counts the loads with `fresh`.
};

/// For a core that is not the disposed one.
Host& host_of(WorldCore& core) noexcept;
/// Error: disposed.
Host& host_of(WorldCore& core, const char* call);

} // namespace muster::detail
