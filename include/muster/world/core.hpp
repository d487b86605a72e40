#pragma once

#include <muster/base/compiler.hpp>
#include <muster/base/entity.hpp>
#include <muster/storage/directory.hpp>

#include <cstdint>
#include <memory_resource>

namespace muster::detail {

/// The part of a world that inline code reads. The rest is WorldState, which derives from it. A
/// world that has ended is replaced by one shared, empty core, so reads need no test for that.
struct WorldCore {
  explicit WorldCore(std::pmr::memory_resource& memory) noexcept : directory(memory) {}

  Directory directory;
  /// The loops and calls under way. Structural calls are queued unless it is zero, which it never
  /// is in the disposed core.
  std::uint32_t depth = 0;
  bool unsettled = false; ///< The outermost scope has work to do when it ends.
  bool disposed = false;
};

WorldCore& disposed_core() noexcept;

[[noreturn]] MUSTER_COLD void fail_disposed(const char* call);
[[noreturn]] MUSTER_COLD void fail_get(const WorldCore& core, const ComponentInfo& type,
                                       Entity entity, const char* call);

/// Error: disposed.
std::pmr::memory_resource& memory_of(WorldCore& core, const char* call);

/// Ends the outermost scope: applies the queue, then throws its first error.
void settle(WorldCore& core);
/// The same where nothing can be thrown. The error waits for the next flush.
void settle_quietly(WorldCore& core) noexcept;

MUSTER_INLINE void open_scope(WorldCore& core, const char* call) {
  if (core.disposed) [[unlikely]] {
    fail_disposed(call);
  }
  ++core.depth;
}
MUSTER_INLINE void close_scope(WorldCore& core) {
  if (--core.depth == 0 && core.unsettled) {
    settle(core);
  }
}
inline void abandon_scope(WorldCore& core) noexcept {
  if (--core.depth == 0 && core.unsettled) {
    settle_quietly(core);
  }
}

/// A loop or call that runs the user's code. Structural calls made meanwhile are queued.
class Scope {
public:
  MUSTER_INLINE Scope(WorldCore& core, const char* call) : core_(&core) { open_scope(core, call); }
  /// For a core that is not the disposed one.
  explicit Scope(WorldCore& core) noexcept : core_(&core) { ++core.depth; }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  MUSTER_INLINE ~Scope() {
    if (core_ != nullptr) [[unlikely]] {
      abandon_scope(*core_);
    }
  }

  MUSTER_INLINE void close() {
    WorldCore& core = *core_;
    core_ = nullptr;
    close_scope(core);
  }

private:
  WorldCore* core_;
};

template <class T>
MUSTER_INLINE T& checked_value(const WorldCore& core, Entity entity, const char* call) {
  T* value = core.directory.find<T>(entity);
  if (value == nullptr) [[unlikely]] {
    fail_get(core, component_info<T>, entity, call);
  }
  return *value;
}

} // namespace muster::detail
