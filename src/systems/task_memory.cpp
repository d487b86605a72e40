#include "systems/task_memory.hpp"

#include <cstring>

namespace muster::detail {
namespace {

constexpr std::size_t block_size(std::size_t pool) noexcept {
  return pool == 0 ? 64 : std::size_t{pool % 2 == 1 ? 128U : 192U} << ((pool - 1) / 2);
}

// Compilers do not say how a frame must be aligned, so each gets enough for any vector type.
constexpr std::size_t frame_alignment = 64;

// It follows the frame, and says where the frame goes back to.
struct FrameFooter {
  std::pmr::memory_resource* source;
};

} // namespace

TaskMemory::~TaskMemory() {
  while (unstarted_ != nullptr) {
    unstarted_->owner->reset();
  }
}

TaskMemory*& TaskMemory::for_frames() noexcept {
  thread_local TaskMemory* memory = nullptr;
  return memory;
}

void TaskMemory::list(PromiseBase& unstarted) noexcept {
  const std::scoped_lock lock(lock_);
  unstarted.next_ = std::exchange(unstarted_, &unstarted);
  if (unstarted.next_ != nullptr) {
    unstarted.next_->previous_ = &unstarted;
  }
}

void TaskMemory::unlist(PromiseBase& promise) noexcept {
  const std::scoped_lock lock(lock_);
  (promise.previous_ != nullptr ? promise.previous_->next_ : unstarted_) = promise.next_;
  if (promise.next_ != nullptr) {
    promise.next_->previous_ = promise.previous_;
  }
}

void TaskMemory::trim() noexcept {
  for (const Box<Pool>& pool : pools_) {
    if (pool) {
      pool->trim(0);
    }
  }
}

std::size_t TaskMemory::pool_for(std::size_t size, std::size_t alignment) noexcept {
  std::size_t pool = alignment <= smallest ? 0 : size_count;
  while (pool < size_count && block_size(pool) < size) {
    ++pool;
  }
  return pool;
}

void* TaskMemory::do_allocate(std::size_t size, std::size_t alignment) {
  const std::size_t number = pool_for(size, alignment);
  if (number == size_count) {
    return upstream_.allocate(size, alignment);
  }
  const std::scoped_lock lock(lock_);
  Box<Pool>& pool = pools_[number];
  if (!pool) {
    pool = Box<Pool>::make(upstream_, upstream_, block_size(number), smallest);
  }
  return pool->take();
}

void TaskMemory::do_deallocate(void* block, std::size_t size, std::size_t alignment) {
  const std::size_t number = pool_for(size, alignment);
  if (number == size_count) {
    upstream_.deallocate(block, size, alignment);
    return;
  }
  const std::scoped_lock lock(lock_);
  pools_[number]->give_back(block);
}

PromiseBase::PromiseBase() noexcept : memory_(TaskMemory::for_frames()) {
  if (memory_ != nullptr) {
    memory_->list(*this);
  }
}

void PromiseBase::leave_unstarted() noexcept {
  if (memory_ != nullptr) {
    std::exchange(memory_, nullptr)->unlist(*this);
  }
}

void* PromiseBase::operator new(std::size_t size) { // NOLINT(misc-new-delete-overloads)
  TaskMemory* pooled = TaskMemory::for_frames();
  const FrameFooter footer{pooled != nullptr ? pooled : std::pmr::new_delete_resource()};
  void* frame = footer.source->allocate(size + sizeof(footer), frame_alignment);
  std::memcpy(static_cast<std::byte*>(frame) + size, &footer, sizeof(footer));
  return frame;
}

void PromiseBase::operator delete(void* frame, std::size_t size) noexcept {
  FrameFooter footer{};
  std::memcpy(&footer, static_cast<std::byte*>(frame) + size, sizeof(footer));
  footer.source->deallocate(frame, size + sizeof(footer), frame_alignment);
}

} // namespace muster::detail
