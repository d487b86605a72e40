#include "base/huge_pages.hpp"

#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace muster::detail {

void advise_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t size) noexcept {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (size >= 2 * huge_page && std::align(huge_page, huge_page, block, size) != nullptr) {
    madvise(block, size - (size % huge_page), MADV_HUGEPAGE);
  }
#endif
}

} // namespace muster::detail
