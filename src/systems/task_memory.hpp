#pragma once

#include "base/spin_lock.hpp"
#include "world/system_host.hpp"

#include <muster/systems/task.hpp>

#include <array>

namespace muster::detail {

/// Pools the frames and bookkeeping of one world's tasks, by size. Any thread may use it.
class TaskMemory final : public Attachment, public std::pmr::memory_resource {
public:
  explicit TaskMemory(std::pmr::memory_resource& upstream) noexcept : upstream_(upstream) {}
  ~TaskMemory() override;

  static constexpr std::string_view sole_role = "task memory";

  /// Where the frames that this thread makes come from. Null means the heap.
  static TaskMemory*& for_frames() noexcept;

  void list(PromiseBase& unstarted) noexcept;
  void unlist(PromiseBase& promise) noexcept;

  void finalize(FirstError& /*error*/) noexcept override {}
  void trim() noexcept override;

private:
  static constexpr std::size_t smallest = 64;
  static constexpr std::size_t size_count = 21; // 64, 128, 192, 256, 384, 512, ... 96 KiB

  /// `size_count`, for a block that no pool takes.
  static std::size_t pool_for(std::size_t size, std::size_t alignment) noexcept;

  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::pmr::memory_resource& upstream_;
  SpinLock lock_;
  std::array<Box<Pool>, size_count> pools_;
  PromiseBase* unstarted_ = nullptr;
};

} // namespace muster::detail
