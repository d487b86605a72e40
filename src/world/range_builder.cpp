#include "world/range_builder.hpp"

#include "world/state.hpp"

namespace muster::detail {

void RangeBuilder::push(Entity entity) {
  if (range_.buffer_ == nullptr) {
    if (range_.few_count_ < range_.few_.size()) {
      range_.few_[range_.few_count_++] = entity;
      return;
    }
    range_.buffer_ = &state_.entity_buffers.borrow([](const auto& /*any*/) { return true; });
    range_.world_ = WorldRef(state_);
    range_.buffer_->assign(range_.few_.begin(), range_.few_.end());
  }
  range_.buffer_->push_back(entity);
}

void RangeBuilder::make_set() noexcept {
  Entity* first = range_.buffer_ != nullptr ? range_.buffer_->data() : range_.few_.data();
  std::sort(first, first + range_.size());
  const auto count = static_cast<std::size_t>(std::unique(first, first + range_.size()) - first);
  if (range_.buffer_ != nullptr) {
    range_.buffer_->resize(count);
  } else {
    range_.few_count_ = count;
  }
}

EntityRange::EntityRange(const EntityRange& other) : EntityRange() {
  if (other.buffer_ == nullptr) {
    few_ = other.few_;
    few_count_ = other.few_count_;
    return;
  }
  for (const Entity entity : other) {
    RangeBuilder(state_of(*other.world_), *this).push(entity);
  }
}

void EntityRange::give_back() noexcept {
  if (!world_->disposed) {
    state_of(*world_).entity_buffers.give_back(*buffer_);
  }
}

} // namespace muster::detail
