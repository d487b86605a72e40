#include "world/world_refs.hpp"

#include "world/state.hpp"

namespace muster::detail {

void WorldRefs::add(WorldRef& ref) noexcept {
  const std::scoped_lock lock(lock_);
  ref.listed_ = true;
  ref.previous_ = nullptr;
  ref.next_ = first_;
  if (first_ != nullptr) {
    first_->previous_ = &ref;
  }
  first_ = &ref;
}

void WorldRefs::remove(WorldRef& ref) noexcept {
  const std::scoped_lock lock(lock_);
  ref.listed_ = false;
  (ref.previous_ != nullptr ? ref.previous_->next_ : first_) = ref.next_;
  if (ref.next_ != nullptr) {
    ref.next_->previous_ = ref.previous_;
  }
}

void WorldRefs::point_all_at(WorldCore& core) noexcept {
  const std::scoped_lock lock(lock_);
  for (; first_ != nullptr; first_ = first_->next_) {
    first_->core_ = &core;
    first_->listed_ = false;
  }
}

void WorldRef::enlist() noexcept {
  if (!core_->disposed) {
    state_of(*core_).handles.add(*this);
  }
}

void WorldRef::delist() noexcept { state_of(*core_).handles.remove(*this); }

} // namespace muster::detail
