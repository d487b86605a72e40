#pragma once

#include "base/memory.hpp"

#include <muster/systems/tasks.hpp>

#include <atomic>

namespace muster::detail {

class Sleepers;

/// What a runner knows of a started task. It lasts until the runner and every handle let go.
struct TaskRecord : TaskState {
  // Reasons why resuming takes more than a call.
  static constexpr std::uint8_t cancelled = 1;
  static constexpr std::uint8_t guarded = 2;
  static constexpr std::uint8_t watched = 4; ///< It has a guard that is asked in every run.
  static constexpr std::uint8_t waiting = 8; ///< For more than the next run.

  TaskRecord(WorldCore& world, std::pmr::memory_resource& source) noexcept
      : core(world), memory(source) {}

  [[nodiscard]] bool has(std::uint8_t flag) const noexcept {
    return (flags.load(std::memory_order_relaxed) & flag) != 0;
  }

  bool busy = false; ///< It, or one of its predicates, is running.
  std::uint64_t serial = 0;
  std::uint64_t born_in = 0; ///< The pipeline's epoch.
  double due = 0;            ///< In runs or seconds, as `wait` says.
  Sleepers* sleepers = nullptr;
  std::size_t bed = 0; ///< Its place among `sleepers`.
  Entity gives_way_on;
  TaskOwner root; ///< Empty once the task has ended.
  Box<TaskGuard> guards;
  TaskRecord* next_doomed = nullptr;
  TaskRunner* runner = nullptr;
  WorldCore& core;
  std::pmr::memory_resource& memory;
  std::atomic<std::size_t> holders{1};
};

/// Tasks by when they are due: a binary heap from which any one can be taken.
class Sleepers {
public:
  explicit Sleepers(std::pmr::memory_resource& memory) : heap_(&memory) {}

  [[nodiscard]] Vector<TaskRecord*>& records() noexcept { return heap_; }
  [[nodiscard]] TaskRecord* first_due_by(double now) const noexcept {
    return !heap_.empty() && heap_.front()->due <= now ? heap_.front() : nullptr;
  }

  /// There must be room in records().
  void add(TaskRecord& task) noexcept {
    task.sleepers = this;
    heap_.push_back(&task);
    apply_queued(task, heap_.size() - 1);
  }
  void remove(TaskRecord& task) noexcept {
    task.sleepers = nullptr;
    TaskRecord& last = *heap_.back();
    heap_.pop_back();
    if (&last != &task) {
      apply_queued(last, task.bed);
    }
  }

private:
  void put(TaskRecord& task, std::size_t bed) noexcept {
    heap_[bed] = &task;
    task.bed = bed;
  }
  void apply_queued(TaskRecord& task, std::size_t bed) noexcept {
    for (; bed > 0 && task.due < heap_[(bed - 1) / 2]->due; bed = (bed - 1) / 2) {
      put(*heap_[(bed - 1) / 2], bed);
    }
    for (std::size_t child = (2 * bed) + 1; child < heap_.size(); child = (2 * bed) + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1]->due < heap_[child]->due) {
        ++child;
      }
      if (heap_[child]->due >= task.due) {
        break;
      }
      put(*heap_[child], std::exchange(bed, child));
    }
    put(task, bed);
  }

  Vector<TaskRecord*> heap_;
};

} // namespace muster::detail
