#pragma once

#include "base/memory.hpp"
#include "base/spin_lock.hpp"

#include <muster/base/box.hpp>

namespace muster::detail {

/// Lends out working objects, which keep their buffers between loans. Any thread may borrow.
template <class T> class Spares {
public:
  explicit Spares(std::pmr::memory_resource& memory) : all_(&memory), idle_(&memory) {}

  /// An idle one that `suits`, or else a new one made from the memory resource and `args`.
  template <class Suits, class... Args> T& borrow(Suits suits, Args&&... args) {
    const std::scoped_lock lock(lock_);
    const auto found =
        std::find_if(idle_.rbegin(), idle_.rend(), [&](T* idle) { return suits(*idle); });
    if (found != idle_.rend()) {
      T& spare = *std::exchange(*found, idle_.back());
      idle_.pop_back();
      return spare;
    }
    std::pmr::memory_resource& memory = *all_.get_allocator().resource();
    reserve_more(all_);
    idle_.reserve(all_.capacity());
    return *all_.emplace_back(Box<T>::make(memory, memory, std::forward<Args>(args)...));
  }
  void give_back(T& spare) noexcept {
    const std::scoped_lock lock(lock_);
    idle_.push_back(&spare);
  }

  /// Frees the idle ones.
  void trim() noexcept {
    std::ranges::sort(idle_);
    std::erase_if(all_,
                  [&](const Box<T>& box) { return std::ranges::binary_search(idle_, box.get()); });
    idle_.clear();
    if (all_.empty()) {
      release_if_empty(all_);
      release_if_empty(idle_);
    }
  }

private:
  Vector<Box<T>> all_;
  Vector<T*> idle_;
  SpinLock lock_;
};

} // namespace muster::detail
