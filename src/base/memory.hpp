#pragma once

#include "base/huge_pages.hpp"

#include <algorithm>
#include <cstddef>
#include <memory_resource>
#include <mutex>
#include <vector>

namespace muster::detail {

template <class T> using Vector = std::pmr::vector<T>;

/// Makes room for `extra` more elements, so that appending them cannot fail.
template <class T> void reserve_more(Vector<T>& vector, std::size_t extra = 1) {
  if (vector.capacity() - vector.size() < extra) {
    vector.reserve(std::max(vector.size() + extra, vector.capacity() * 2));
  }
}

/// Gives back the buffer of a vector that holds nothing.
template <class T> void release_if_empty(Vector<T>& vector) noexcept {
  if (vector.empty()) {
    Vector<T>(vector.get_allocator()).swap(vector);
  }
}

constexpr std::size_t align_up(std::size_t size, std::size_t alignment) noexcept {
  return (size + alignment - 1) & ~(alignment - 1);
}

/// Passes every request on to the user's resource, one at a time, and counts the bytes held.
class CountedMemory final : public std::pmr::memory_resource {
public:
  explicit CountedMemory(std::pmr::memory_resource& upstream) noexcept : upstream_(&upstream) {}

  [[nodiscard]] std::size_t bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }
  [[nodiscard]] std::pmr::memory_resource& upstream() const noexcept { return *upstream_; }

private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    void* block = upstream_->allocate(size, alignment);
    if (upstream_ == std::pmr::new_delete_resource()) {
      advise_huge_pages(block, size);
    }
    bytes_ += size;
    return block;
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(mutex_);
    bytes_ -= size;
    upstream_->deallocate(block, size, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::pmr::memory_resource* upstream_;
  std::size_t bytes_ = 0;
  mutable std::mutex mutex_;
};

} // namespace muster::detail
