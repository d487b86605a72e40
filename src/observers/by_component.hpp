#pragma once

#include "base/memory.hpp"

#include <muster/storage/component.hpp>

#include <span>

namespace muster::detail {

/// A list for each component type, without repeats and in the order of adding.
template <class T> class ByComponent {
public:
  explicit ByComponent(std::pmr::memory_resource& memory) : lists_(&memory) {}

  [[nodiscard]] std::span<const T> operator[](const Component& component) const noexcept {
    return component.id < lists_.size() ? std::span<const T>(lists_[component.id])
                                        : std::span<const T>();
  }

  /// Makes room, so that that many adds cannot fail.
  void reserve(const Component& component, std::size_t count = 1) {
    lists_.resize(std::max<std::size_t>(lists_.size(), component.id + 1));
    reserve_more(lists_[component.id], count);
  }
  void add(const Component& component, const T& item) noexcept {
    Vector<T>& list = lists_[component.id];
    if (list.empty() || list.back() != item) {
      list.push_back(item);
    }
  }
  void remove(const Component& component, const T& item) noexcept {
    std::erase(lists_[component.id], item);
  }
  template <class Test> void erase_if(Test test) noexcept {
    std::ranges::for_each(lists_, [&](Vector<T>& list) { std::erase_if(list, test); });
  }

private:
  Vector<Vector<T>> lists_;
};

} // namespace muster::detail
