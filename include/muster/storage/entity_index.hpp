#pragma once

#include <muster/base/compiler.hpp>
#include <muster/base/entity.hpp>
#include <muster/base/limits.hpp>

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>

namespace muster::detail {

/// Where a handle leads. For a dead handle, chunk() is a number that no chunk has, so looking up a
/// column checks the handle as well. The chunks of remnants have numbers that count as dead.
struct Location {
  std::uint64_t bits;

  static constexpr std::uint64_t first_dead = std::uint64_t{1} << 31;

  static constexpr std::uint64_t first_free = std::uint64_t{3} << 30;
  /// Set in the number of a chunk of remnants.
  static constexpr std::uint32_t remnant_chunk = first_dead >> row_bits;

  /// Destroyed, with retained components left.
  [[nodiscard]] constexpr bool remnant() const noexcept { return !alive() && bits < first_free; }
  [[nodiscard]] constexpr bool has_row() const noexcept { return bits != 0 && bits < first_free; }
  [[nodiscard]] constexpr bool alive() const noexcept { return bits < first_dead; }
  /// Alive, with its spawn still queued.
  [[nodiscard]] constexpr bool reserved() const noexcept { return bits == 0; }
  [[nodiscard]] constexpr bool placed() const noexcept { return alive() && !reserved(); }
  [[nodiscard]] constexpr std::uint64_t chunk() const noexcept { return bits >> row_bits; }
  [[nodiscard]] constexpr std::uint32_t row() const noexcept {
    return static_cast<std::uint32_t>(bits) & (max_chunk_rows - 1);
  }
};

/// Issues handles and maps them to rows, in 8 bytes for each slot. A slot holds the bits of its
/// handle, exclusive-or chunk and row, so one operation checks the generation and gives the
/// location. A free slot holds its next handle, with the free bits and the next free slot likewise.
class EntityIndex {
public:
  EntityIndex(std::pmr::memory_resource& memory, const Limits& limits) noexcept
      : memory_(&memory), limits_(&limits) {}
  EntityIndex(const EntityIndex&) = delete;
  EntityIndex& operator=(const EntityIndex&) = delete;
  ~EntityIndex();

  [[nodiscard]] MUSTER_INLINE bool in_range(Entity entity) const noexcept {
    return entity.index() < slot_count_;
  }
  [[nodiscard]] MUSTER_INLINE Location locate_in_range(Entity entity) const noexcept {
    return {slots_[entity.index()] ^ entity.bits()};
  }
  [[nodiscard]] MUSTER_INLINE Location locate(Entity entity) const noexcept {
    return in_range(entity) ? locate_in_range(entity) : Location{Location::first_free};
  }

  [[nodiscard]] std::size_t size() const noexcept { return live_count_; }
  [[nodiscard]] std::size_t slot_count() const noexcept { return slot_count_; }

  /// Makes sure that `count` more handles can be issued. Error: limit.
  void reserve(std::size_t count);

  /// A new handle, alive and not yet placed. Error: limit.
  Entity issue() {
    if (first_free_ == no_slot) {
      return issue_new_slot();
    }
    const std::uint32_t index = first_free_;
    std::uint64_t& slot = slots_[index];
    first_free_ = (static_cast<std::uint32_t>(slot) ^ index) & no_slot;
    slot = (slot & generation_bits) | index;
    ++live_count_;
    return Entity::from_bits(slot);
  }

  /// Issues a handle for each element of `out`, placed in consecutive rows. Needs reserve().
  void issue_placed(std::span<Entity> out, std::uint32_t chunk, std::uint32_t first_row) noexcept;

  void place(Entity entity, std::uint32_t chunk, std::uint32_t row) noexcept {
    slots_[entity.index()] = entity.bits() ^ ((chunk << row_bits) | row);
  }

  /// Ends a live handle. A slot on its last generation is never issued again.
  void release(Entity entity) noexcept {
    std::uint64_t& slot = slots_[entity.index()];
    --live_count_;
    if (entity.generation() >= limits_->generation) [[unlikely]] {
      slot = entity.bits() ^ Location::first_free;
      ++retired_count_;
      return;
    }
    slot = (entity.bits() + first_generation) ^ (Location::first_free | first_free_);
    first_free_ = entity.index();
  }

  /// A remnant is not alive, and its slot is not free.
  void count_as_remnant() noexcept {
    --live_count_;
    ++retired_count_;
  }
  void release_remnant(Entity entity) noexcept {
    ++live_count_;
    --retired_count_;
    release(entity);
  }

private:
  static constexpr std::uint64_t generation_bits = 0xffff'ffff'0000'0000U;
  static constexpr std::uint64_t first_generation = std::uint64_t{1} << 32;
  static constexpr std::uint32_t no_slot = 0x3fff'ffffU;

  Entity issue_new_slot();

  std::uint64_t* slots_ = nullptr;
  std::uint32_t slot_count_ = 0;
  std::uint32_t capacity_ = 0;
  std::uint32_t first_free_ = no_slot;
  std::uint32_t live_count_ = 0;
  std::uint32_t retired_count_ = 0; ///< With the remnants.
  std::pmr::memory_resource* memory_;
  const Limits* limits_;
};

} // namespace muster::detail
