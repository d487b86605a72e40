#pragma once

#include <muster/edits/core.hpp>

namespace muster::detail {

/// How a handle reaches its world. The world keeps a list of these and points them at the disposed
/// core when it ends. A shared count would not do: the last handle could outlive the memory
/// resource.
class WorldRef {
public:
  struct Borrowed {};

  WorldRef() noexcept : core_(&disposed_core()) {}
  explicit WorldRef(WorldCore& core) noexcept : core_(&core) { enlist(); }
  /// For handles that the world itself outlives, as in a system. Copying one costs nothing.
  WorldRef(WorldCore& core, Borrowed /*tag*/) noexcept : core_(&core) {}

  WorldRef(const WorldRef& other) noexcept : core_(other.core_) {
    if (other.listed_) {
      enlist();
    }
  }
  WorldRef& operator=(const WorldRef& other) noexcept {
    if (this != &other) {
      if (listed_) {
        delist();
      }
      core_ = other.core_;
      if (other.listed_) {
        enlist();
      }
    }
    return *this;
  }
  ~WorldRef() {
    if (listed_) {
      delist();
    }
  }

  WorldCore& operator*() const noexcept { return *core_; }
  WorldCore* operator->() const noexcept { return core_; }
  [[nodiscard]] bool listed() const noexcept { return listed_; }
  [[nodiscard]] bool borrowed() const noexcept { return !listed_ && !core_->disposed; }

private:
  friend class WorldRefs;

  void enlist() noexcept;
  void delist() noexcept;

  WorldCore* core_;
  bool listed_ = false;
  WorldRef* previous_ = nullptr;
  WorldRef* next_ = nullptr;
};

} // namespace muster::detail
