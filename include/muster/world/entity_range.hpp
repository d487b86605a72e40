#pragma once

#include <muster/edits/world_ref.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace muster::detail {

struct EntityBuffer : std::pmr::vector<Entity> {
  explicit EntityBuffer(std::pmr::memory_resource& memory) : vector(&memory) {}
};

/// Handles, copied when it was made, so the world may change while they are walked. A long range
/// borrows its buffer from the world, and is empty after the world's end.
class EntityRange {
public:
  using value_type = Entity;
  using iterator = const Entity*;
  using const_iterator = const Entity*;

  EntityRange() = default;
  EntityRange(const EntityRange& other);
  EntityRange(EntityRange&& other) noexcept { swap(other); }
  EntityRange& operator=(EntityRange other) noexcept {
    swap(other);
    return *this;
  }
  ~EntityRange() {
    if (buffer_ != nullptr) {
      give_back();
    }
  }

  [[nodiscard]] std::size_t size() const noexcept {
    return buffer_ == nullptr ? few_count_ : (world_->disposed ? 0 : buffer_->size());
  }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] iterator begin() const noexcept {
    return buffer_ == nullptr || world_->disposed ? few_.data() : buffer_->data();
  }
  [[nodiscard]] iterator end() const noexcept { return begin() + size(); }
  [[nodiscard]] Entity operator[](std::size_t at) const noexcept { return begin()[at]; }
  [[nodiscard]] Entity front() const noexcept { return *begin(); }
  [[nodiscard]] Entity back() const noexcept { return end()[-1]; }

private:
  friend class RangeBuilder;

  void swap(EntityRange& other) noexcept {
    std::swap(few_, other.few_);
    std::swap(few_count_, other.few_count_);
    std::swap(buffer_, other.buffer_);
    std::swap(world_, other.world_);
  }
  void give_back() noexcept;

  std::array<Entity, 8> few_{};
  std::size_t few_count_ = 0;
  EntityBuffer* buffer_ = nullptr;
  WorldRef world_;
};

} // namespace muster::detail
