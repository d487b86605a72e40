#include "world/world_refs.hpp"

#include "world/state.hpp"

#include <thread>

namespace muster::detail {

// It is held for a few stores, so spinning beats a mutex.
class WorldRefs::Lock {
public:
  explicit Lock(WorldRefs& refs) noexcept : locked_(refs.locked_) {
    while (locked_.exchange(true, std::memory_order_acquire)) {
      std::this_thread::yield();
    }
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { locked_.store(false, std::memory_order_release); }

private:
  std::atomic<bool>& locked_;
};

void WorldRefs::add(WorldRef& ref) noexcept {
  const Lock lock(*this);
  ref.listed_ = true;
  ref.previous_ = nullptr;
  ref.next_ = first_;
  if (first_ != nullptr) {
    first_->previous_ = &ref;
  }
  first_ = &ref;
}

void WorldRefs::remove(WorldRef& ref) noexcept {
  const Lock lock(*this);
  ref.listed_ = false;
  (ref.previous_ != nullptr ? ref.previous_->next_ : first_) = ref.next_;
  if (ref.next_ != nullptr) {
    ref.next_->previous_ = ref.previous_;
  }
}

void WorldRefs::point_all_at(WorldCore& core) noexcept {
  const Lock lock(*this);
  for (; first_ != nullptr; first_ = first_->next_) {
    first_->core_ = &core;
    first_->listed_ = false;
  }
}

void WorldRef::enlist() noexcept {
  if (!core_->disposed) {
    state_of(*core_).refs.add(*this);
  }
}

void WorldRef::delist() noexcept { state_of(*core_).refs.remove(*this); }

} // namespace muster::detail
