#pragma once

#include "base/spin_lock.hpp"

#include <muster/edits/world_ref.hpp>

namespace muster::detail {

/// The handles that lead to one world. They may be copied and dropped on any thread.
class WorldRefs {
public:
  void add(WorldRef& ref) noexcept;
  void remove(WorldRef& ref) noexcept;
  void point_all_at(WorldCore& core) noexcept;

private:
  SpinLock lock_;
  WorldRef* first_ = nullptr;
};

} // namespace muster::detail
