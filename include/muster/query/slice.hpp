#pragma once

#include <muster/query/cursor.hpp>

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>

namespace muster::detail {

/// Consecutive matches of a plan: the work of one job.
struct Slice {
  static constexpr std::uint32_t all = UINT32_MAX;

  QueryPlan* plan;
  std::size_t first_chunk;
  std::size_t end_chunk;
  std::uint32_t skip; ///< Matches of the first chunk that come before the slice.
  std::uint32_t keep; ///< Matches of the last chunk that do not come after it.
};

/// Cuts the matches into slices of equal size, `grain` or more each. The cuts follow from the
/// number of matches alone, not from the threads or the chunks, and so does a reduction.
std::span<const Slice> cut_into_slices(QueryPlan& plan, std::size_t grain,
                                       std::pmr::memory_resource& scratch);

class SliceCursor : public Cursor {
public:
  explicit SliceCursor(const Slice& slice);

  MUSTER_INLINE bool next() noexcept { return next_chunk != last_chunk && advance_in_slice(); }

private:
  bool advance_in_slice() noexcept;

  std::uint32_t skip_;
  std::uint32_t keep_;
};

} // namespace muster::detail
