#pragma once

#include <muster/edits/world_ref.hpp>

#include <utility>

namespace muster::detail {

/// Leads to an object in a world's memory that lasts as long as it has handles, or the world.
/// `retain(T&)` and `release(T&)` keep the count, and may be called on any thread.
template <class T> class CountedRef {
public:
  CountedRef() = default;
  CountedRef(const WorldRef& world, T& object) noexcept : world_(world), object_(&object) {
    hold();
  }
  CountedRef(const CountedRef& other) noexcept : world_(other.world_), object_(other.object_) {
    hold();
  }
  CountedRef& operator=(const CountedRef& other) noexcept {
    if (this != &other) {
      other.hold();
      drop();
      world_ = other.world_;
      object_ = other.object_;
    }
    return *this;
  }
  ~CountedRef() { drop(); }

  /// Null after the world's end.
  [[nodiscard]] T* get() const noexcept { return world_->disposed ? nullptr : object_; }
  [[nodiscard]] const WorldRef& world() const noexcept { return world_; }

private:
  // The object of a borrowed handle belongs to a system, which outlives the handle.
  void hold() const noexcept {
    if (world_.listed()) {
      retain(*object_);
    }
  }
  void drop() const noexcept {
    if (world_.listed()) {
      release(*object_);
    }
  }

  WorldRef world_;
  T* object_ = nullptr;
};

} // namespace muster::detail
