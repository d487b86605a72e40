#include <muster/storage/entity_index.hpp>

#include "base/fail.hpp"

#include <algorithm>
#include <utility>

namespace muster::detail {

using SlotAllocator = std::pmr::polymorphic_allocator<std::uint64_t>;

namespace {

// Copying this many slots takes about as long as a hundred spawns in fresh memory.
constexpr std::size_t least_gradual_capacity = std::size_t{1} << 15;
// For each slot that is issued past the capacity, this many are copied.
constexpr std::size_t copy_rate = 32;
constexpr std::size_t issues_per_step = 32;

} // namespace

EntityIndex::~EntityIndex() {
  deallocate({slots_, size_});
  deallocate(larger_);
}

EntityIndex::Array EntityIndex::allocate(std::size_t capacity) const {
  const std::size_t size =
      capacity + (capacity >= least_gradual_capacity ? capacity / copy_rate : 0);
  return {SlotAllocator(memory_).allocate(size), static_cast<std::uint32_t>(size)};
}

void EntityIndex::deallocate(Array array) const noexcept {
  if (array.slots != nullptr) {
    SlotAllocator(memory_).deallocate(array.slots, array.size);
  }
}

void EntityIndex::copy_up_to(std::size_t count) noexcept {
  const auto end = static_cast<std::uint32_t>(std::clamp<std::size_t>(count, copied_, slot_count_));
  std::copy(slots_ + copied_, slots_ + end, larger_.slots + copied_);
  copied_ = end;
}

void EntityIndex::finish_growing() noexcept {
  if (larger_.slots != nullptr) {
    copy_up_to(slot_count_);
    deallocate({std::exchange(slots_, larger_.slots), std::exchange(size_, larger_.size)});
    larger_ = {};
    copied_ = 0;
    ready_ = capacity_;
  }
}

void EntityIndex::reserve(std::size_t count) {
  const std::size_t taken = std::size_t{live_count_} + retired_count_;
  if (count > limits_->entities - taken) {
    fail_limit({"spawn"}, limits_->entities, "entities, retired slots included");
  }
  grow_to(taken + count);
}

void EntityIndex::grow_to(std::size_t count) {
  if (count <= ready_) {
    return;
  }
  if (count > capacity_) {
    const std::size_t grown = std::size_t{capacity_} + (capacity_ / 4);
    const std::size_t capacity = std::max(count, std::min<std::size_t>(grown, limits_->entities));
    deallocate(std::exchange(larger_, allocate(capacity)));
    copied_ = 0;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }
  const std::size_t ready = std::min<std::size_t>(count + issues_per_step, capacity_);
  if (ready >= size_ || ready == capacity_) {
    finish_growing();
    return;
  }
  // The copy is whole by the time that the old array is full.
  copy_up_to(size_ - std::min<std::size_t>(size_, (size_ - ready) * (copy_rate + 1)));
  ready_ = static_cast<std::uint32_t>(ready);
}

void EntityIndex::release_rare(Entity entity) noexcept {
  const auto floor = std::ranges::lower_bound(floors_, entity.index(), {}, &Entity::index);
  if (floor != floors_.end() && floor->index() == entity.index()) {
    entity = std::max(entity, *floor);
    floors_.erase(floor);
  }
  if (entity.generation() >= limits_->generation) {
    write(entity.index(), entity.bits() ^ Location::retired_bits);
    ++retired_count_;
  } else {
    push_free(entity.bits() + first_generation);
  }
}

void EntityIndex::copy_to(Copy& copy) const {
  copy.slots.assign(slots_, slots_ + slot_count_);
  copy.floors.assign(floors_.begin(), floors_.end());
  copy.first_free = first_free_;
  copy.live_count = live_count_;
  copy.retired_count = retired_count_;
}

void EntityIndex::make_room_for(const Copy& copy) {
  grow_to(copy.slots.size());
  floors_.reserve(copy.floors.size());
}

void EntityIndex::copy_from(const Copy& copy) noexcept {
  copied_ = slot_count_ = 0;
  finish_growing();
  std::ranges::copy(copy.slots, slots_);
  floors_.assign(copy.floors.begin(), copy.floors.end());
  slot_count_ = static_cast<std::uint32_t>(copy.slots.size());
  first_free_ = copy.first_free;
  live_count_ = copy.live_count;
  retired_count_ = copy.retired_count;
  ++endings_;
}

bool EntityIndex::can_bring_back(Entity entity) const noexcept {
  if (!in_range(entity) || locate(entity).alive() || locate(entity).unloaded()) {
    return entity.index() < limits_->entities;
  }
  return low_of(entity.index()) >= Location::first_free &&
         low_of(entity.index()) != Location::unloaded_bits;
}

void EntityIndex::bring_back(std::span<const Entity> entities) {
  std::uint32_t count = slot_count_;
  for (const Entity entity : entities) {
    count = std::max(count, entity.index() + 1);
  }
  grow_to(count);
  floors_.reserve(floors_.size() + entities.size());
  for (std::uint32_t index = count; index-- > slot_count_;) {
    push_free(first_generation | index);
  }
  slot_count_ = count;
  // The free list is mended afterwards, so for now a slot that leaves it is only marked.
  bool any_free = false;
  for (const Entity entity : entities) {
    const std::uint32_t low = low_of(entity.index());
    const bool was_free = low != Location::unloaded_bits && low != Location::retired_bits;
    const Entity last =
        Entity::from_bits(handle_at(entity.index()).bits() - (was_free ? first_generation : 0));
    if (last > entity) {
      floors_.push_back(last);
    }
    retired_count_ -= was_free ? 0 : 1;
    write(entity.index(), entity.bits() ^ (was_free ? low & no_slot : 0));
    any_free = any_free || was_free;
  }
  std::uint32_t kept = no_slot;
  for (std::uint32_t index = any_free ? first_free_ : no_slot; index != no_slot;) {
    const std::uint32_t next = low_of(index) & no_slot;
    if (low_of(index) >= Location::first_free) {
      kept = index;
    } else {
      write(index, handle_at(index).bits());
      if (kept == no_slot) {
        first_free_ = next;
      } else {
        write(kept, handle_at(kept).bits() ^ (Location::first_free | next));
      }
    }
    index = next;
  }
  std::ranges::sort(floors_, {}, &Entity::index);
  live_count_ += static_cast<std::uint32_t>(entities.size());
}

Entity EntityIndex::issue_new_slot() {
  if (slot_count_ == ready_ || slot_count_ == limits_->entities) {
    reserve(1);
  }
  write(slot_count_, first_generation | slot_count_);
  ++live_count_;
  return Entity::from_bits(first_generation | slot_count_++);
}

void EntityIndex::issue_placed(std::span<Entity> out, std::uint32_t chunk,
                               std::uint32_t first_row) noexcept {
  issue_all(out, (chunk << row_bits) | first_row, 1);
}

void EntityIndex::issue_reserved(std::span<Entity> out) noexcept { issue_all(out, 0, 0); }

void EntityIndex::issue_all(std::span<Entity> out, std::uint32_t location,
                            std::uint32_t step) noexcept {
  std::uint64_t* const slots = slots_;
  std::uint32_t next_free = first_free_;
  std::uint32_t slot_count = slot_count_;
  Entity* entity = out.data();
  auto left = static_cast<std::uint32_t>(out.size());
  const auto issue_run = [&](std::uint32_t start, std::uint32_t count, auto generation_of) {
    for (std::size_t at = 0, place = location; at < count; ++at, place += step) {
      const std::uint64_t handle = generation_of(slots[start + at]) | (start + at);
      slots[start + at] = handle ^ place;
      entity[at] = Entity::from_bits(handle);
    }
    entity += count;
    left -= count;
    location += count * step;
  };
  while (left != 0 && next_free != no_slot) {
    // Free slots mostly follow each other. Guessing so spares each step the wait for the one
    // before.
    const std::uint32_t start = next_free;
    std::uint32_t count = 0;
    for (std::uint32_t index = start; count < left && next_free == index; ++index, ++count) {
      next_free = (static_cast<std::uint32_t>(slots[index]) ^ index) & no_slot;
    }
    issue_run(start, count, [](std::uint64_t slot) { return slot & generation_bits; });
  }
  issue_run(std::exchange(slot_count, slot_count + left), left,
            [](const std::uint64_t& /*unused*/) { return first_generation; });
  for (const Entity issued : out.first(copied_ != 0 ? out.size() : 0)) {
    write(issued.index(), slots[issued.index()]);
  }
  first_free_ = next_free;
  slot_count_ = slot_count;
  live_count_ += static_cast<std::uint32_t>(out.size());
}

} // namespace muster::detail
