#pragma once

#include "base/memory.hpp"

#include <cstddef>
#include <memory_resource>

namespace muster::detail {

/// Hands out memory in stack order from blocks that it keeps, so a warm arena allocates nothing.
/// Nothing in it ever moves.
class Arena final : public std::pmr::memory_resource {
public:
  struct Mark {
    std::size_t block = 0;
    std::size_t offset = 0;
  };

  explicit Arena(std::pmr::memory_resource& memory) : blocks_(&memory) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() override { release(); }

  void* take(std::size_t size, std::size_t alignment) {
    if (top_.block < blocks_.size()) {
      const Block& block = blocks_[top_.block];
      const std::size_t start = align_up(top_.offset, alignment);
      if (alignment <= block.alignment && start + size <= block.size) [[likely]] {
        top_.offset = start + size;
        return block.bytes + start;
      }
    }
    return take_from_later_block(size, alignment);
  }

  [[nodiscard]] Mark mark() const noexcept { return top_; }
  void rewind(Mark mark) noexcept { top_ = mark; }

  /// Gives the blocks back. Nothing may be in use.
  void release() noexcept;

private:
  struct Block {
    std::byte* bytes;
    std::size_t size;
    std::size_t alignment;
  };

  void* take_from_later_block(std::size_t size, std::size_t alignment);

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    return take(size, alignment);
  }
  void do_deallocate(void* /*block*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  Vector<Block> blocks_;
  Mark top_;
};

/// Gives back, when it ends, all that was taken from an arena during its life.
class ArenaScope {
public:
  explicit ArenaScope(Arena& arena) noexcept : arena_(arena), mark_(arena.mark()) {}
  ArenaScope(const ArenaScope&) = delete;
  ArenaScope& operator=(const ArenaScope&) = delete;
  ~ArenaScope() { arena_.rewind(mark_); }

  [[nodiscard]] Arena* memory() const noexcept { return &arena_; }

private:
  Arena& arena_;
  Arena::Mark mark_;
};

} // namespace muster::detail
