#include <muster/storage/entity_index.hpp>

#include "base/fail.hpp"

#include <algorithm>

namespace muster::detail {

using SlotAllocator = std::pmr::polymorphic_allocator<std::uint64_t>;

EntityIndex::~EntityIndex() {
  if (slots_ != nullptr) {
    SlotAllocator(memory_).deallocate(slots_, capacity_);
  }
}

void EntityIndex::reserve(std::size_t count) {
  const std::size_t taken = std::size_t{live_count_} + retired_count_;
  if (count > limits_->entities - taken) {
    fail_limit({"spawn"}, limits_->entities, "entities, retired slots included");
  }
  if (taken + count <= capacity_) {
    return;
  }
  const std::size_t grown = std::size_t{capacity_} + (capacity_ / 2);
  const std::size_t capacity = std::clamp<std::size_t>(grown, taken + count, limits_->entities);
  std::uint64_t* slots = SlotAllocator(memory_).allocate(capacity);
  if (slots_ != nullptr) {
    std::copy_n(slots_, slot_count_, slots);
    SlotAllocator(memory_).deallocate(slots_, capacity_);
  }
  slots_ = slots;
  capacity_ = static_cast<std::uint32_t>(capacity);
}

Entity EntityIndex::issue_new_slot() {
  if (slot_count_ == capacity_ || slot_count_ == limits_->entities) {
    reserve(1);
  }
  slots_[slot_count_] = first_generation | slot_count_;
  ++live_count_;
  return Entity::from_bits(first_generation | slot_count_++);
}

void EntityIndex::issue_placed(std::span<Entity> out, std::uint32_t chunk,
                               std::uint32_t first_row) noexcept {
  std::uint64_t* const slots = slots_;
  std::uint32_t location = (chunk << row_bits) | first_row;
  std::uint32_t next_free = first_free_;
  std::uint32_t slot_count = slot_count_;
  for (Entity& entity : out) {
    std::uint64_t generation = first_generation;
    std::uint32_t index = next_free;
    if (index == no_slot) {
      index = slot_count++;
    } else {
      generation = slots[index] & generation_bits;
      next_free = (static_cast<std::uint32_t>(slots[index]) ^ index) & no_slot;
    }
    slots[index] = generation | (index ^ location++);
    entity = Entity::from_bits(generation | index);
  }
  first_free_ = next_free;
  slot_count_ = slot_count;
  live_count_ += static_cast<std::uint32_t>(out.size());
}

} // namespace muster::detail
