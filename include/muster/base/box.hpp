#pragma once

#include <muster/base/module.hpp>

#include <concepts>
#include <memory_resource>
#include <new>
#include <utility>

namespace muster::detail {

/// Owns one object, of type T or derived from it, that lives in a memory resource.
template <class T> class Box {
public:
  Box() = default;
  Box(Box&& other) noexcept { swap(other); }
  Box& operator=(Box&& other) noexcept {
    Box(std::move(other)).swap(*this);
    return *this;
  }
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;
  ~Box() {
    if (object_ != nullptr) {
      drop_(object_, *memory_);
    }
  }

  template <std::derived_from<T> Made = T, class... Args>
  static Box make(std::pmr::memory_resource& memory, Args&&... args) {
    Allocation<Made> allocation{memory, memory.allocate(sizeof(Made), alignof(Made))};
    Box box;
    box.object_ = ::new (allocation.bytes) Made(std::forward<Args>(args)...);
    allocation.bytes = nullptr;
    box.memory_ = &memory;
    box.template end_as<Made>();
    return box;
  }

  /// `Made` is the real type of the object, which the caller's module will end.
  template <std::derived_from<T> Made> void end_as() noexcept {
    drop_ = [](T* object, std::pmr::memory_resource& owner) noexcept {
      Made* made = static_cast<Made*>(object);
      made->~Made();
      owner.deallocate(made, sizeof(Made), alignof(Made));
    };
  }

  [[nodiscard]] T* get() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  T* operator->() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }

private:
  // Gives the bytes back if the constructor throws.
  template <class Made> struct Allocation {
    std::pmr::memory_resource& memory;
    void* bytes;
    ~Allocation() {
      if (bytes != nullptr) {
        memory.deallocate(bytes, sizeof(Made), alignof(Made));
      }
    }
  };

  void swap(Box& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(memory_, other.memory_);
    std::swap(drop_, other.drop_);
  }

  T* object_ = nullptr;
  std::pmr::memory_resource* memory_ = nullptr;
  void (*drop_)(T*, std::pmr::memory_resource&) noexcept = nullptr;
};

/// Base of the interfaces whose objects a Box owns. The Box destroys them by their real type.
class Boxed {
public:
  Boxed(const Boxed&) = delete;
  Boxed& operator=(const Boxed&) = delete;

  Module origin = &module_marker;

protected:
  Boxed() = default;
  ~Boxed() = default;
};

} // namespace muster::detail
