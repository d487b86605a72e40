#include <muster/storage/pool.hpp>

#include "base/memory.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace muster::detail {

Pool::Pool(std::pmr::memory_resource& memory, std::size_t size, std::size_t alignment) noexcept
    : alignment_(std::max(alignment, alignof(FreeSlot))),
      stride_(align_up(std::max(size, sizeof(FreeSlot)), alignment_)), pages_(&memory) {}

Pool::~Pool() {
  for (const Page& page : pages_) {
    release(page);
  }
}

void Pool::reserve(std::size_t count) {
  while (slot_count_ < count) {
    add_page();
  }
}

void Pool::reserve_free(std::size_t count) {
  for (const FreeSlot* slot = first_free_; slot != nullptr && count != 0; slot = slot->next) {
    --count;
  }
  reserve(slot_count_ + count);
}

void* Pool::take() {
  if (first_free_ == nullptr) {
    add_page();
  }
  return std::exchange(first_free_, first_free_->next);
}

void Pool::give_back(void* slot) noexcept { first_free_ = ::new (slot) FreeSlot{first_free_}; }

void Pool::add_page() {
  // Pages double the pool, up to a size at which one live value does not pin much.
  constexpr std::size_t most_bytes = 16'384;
  const std::size_t slots =
      std::clamp<std::size_t>(slot_count_, 1, std::max<std::size_t>(1, most_bytes / stride_));
  reserve_more(pages_);
  auto* bytes = static_cast<std::byte*>(
      pages_.get_allocator().resource()->allocate(slots * stride_, alignment_));
  pages_.push_back({bytes, slots, 0});
  slot_count_ += slots;
  for (std::size_t slot = slots; slot-- > 0;) {
    give_back(bytes + (slot * stride_));
  }
}

void Pool::release(const Page& page) noexcept {
  pages_.get_allocator().resource()->deallocate(page.bytes, page.slots * stride_, alignment_);
  slot_count_ -= page.slots;
}

Pool::Page& Pool::page_of(const FreeSlot* slot) noexcept {
  const auto* address = reinterpret_cast<const std::byte*>(slot);
  return *(std::ranges::upper_bound(pages_, address, std::less<>(), &Page::bytes) - 1);
}

void Pool::trim(std::size_t min_bytes) {
  std::ranges::sort(pages_, std::less<>(), &Page::bytes);
  for (Page& page : pages_) {
    page.free_slots = 0;
  }
  const auto is_empty = [](const Page& page) { return page.free_slots == page.slots; };
  std::size_t bytes = 0;
  for (const FreeSlot* slot = first_free_; slot != nullptr; slot = slot->next) {
    Page& page = page_of(slot);
    ++page.free_slots;
    bytes += is_empty(page) ? page.slots * stride_ : 0;
  }
  if (bytes < min_bytes) {
    return;
  }
  for (FreeSlot** link = &first_free_; *link != nullptr;) {
    if (is_empty(page_of(*link))) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
  for (const Page& page : pages_) {
    if (is_empty(page)) {
      release(page);
    }
  }
  std::erase_if(pages_, is_empty);
  release_if_empty(pages_);
}

} // namespace muster::detail
