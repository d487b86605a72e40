#pragma once

#include <cstddef>

namespace muster::detail {

/// For a large block of the heap that is about to be filled. Where the system has huge pages, that
/// then takes a fault for each 2 MiB and not for each 4 KiB. It does nothing to a small block.
void advise_huge_pages(void* block, std::size_t size) noexcept;

} // namespace muster::detail
