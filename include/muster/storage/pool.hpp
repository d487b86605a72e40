#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace muster::detail {

/// Room for the values of one `sparse` component. A slot keeps its address.
class Pool {
public:
  Pool(std::pmr::memory_resource& memory, std::size_t size, std::size_t alignment) noexcept;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Makes sure that there are that many slots, free or not.
  void reserve(std::size_t count);
  /// Makes sure that that many can be taken.
  void reserve_free(std::size_t count);
  void* take();
  void give_back(void* slot) noexcept;

  /// Frees the pages that hold no value, if they come to `min_bytes`.
  void trim(std::size_t min_bytes);

  [[nodiscard]] std::size_t reserved_bytes() const noexcept { return slot_count_ * stride_; }

private:
  struct FreeSlot {
    FreeSlot* next;
  };
  struct Page {
    std::byte* bytes;
    std::size_t slots;
    std::size_t free_slots; ///< Up to date inside trim only.
  };

  void add_page();
  void release(const Page& page) noexcept;
  Page& page_of(const FreeSlot* slot) noexcept;

  std::size_t alignment_;
  std::size_t stride_;
  std::size_t slot_count_ = 0;
  FreeSlot* first_free_ = nullptr;
  std::pmr::vector<Page> pages_;
};

} // namespace muster::detail
