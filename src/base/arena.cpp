#include "base/arena.hpp"

#include <algorithm>

namespace muster::detail {

void* Arena::take_from_later_block(std::size_t size, std::size_t alignment) {
  std::size_t next = std::min(top_.block + 1, blocks_.size());
  while (next < blocks_.size() &&
         (blocks_[next].size < size || blocks_[next].alignment < alignment)) {
    ++next;
  }
  if (next == blocks_.size()) {
    const Block last = blocks_.empty() ? Block{nullptr, 512, 64} : blocks_.back();
    Block block{nullptr, std::max(size, last.size * 2), std::max(alignment, last.alignment)};
    reserve_more(blocks_);
    block.bytes = static_cast<std::byte*>(
        blocks_.get_allocator().resource()->allocate(block.size, block.alignment));
    blocks_.push_back(block);
  }
  top_ = {next, size};
  return blocks_[next].bytes;
}

void Arena::release() noexcept {
  for (const Block& block : blocks_) {
    blocks_.get_allocator().resource()->deallocate(block.bytes, block.size, block.alignment);
  }
  blocks_.clear();
  release_if_empty(blocks_);
  top_ = {};
}

} // namespace muster::detail
