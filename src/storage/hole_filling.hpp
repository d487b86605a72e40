#pragma once

#include "storage/store.hpp"

namespace muster::detail {

/// Moves the highest rows of `last` into the lowest holes of `open`, until `open` is full or no row
/// lies after a hole. The two may be one chunk. `last` must be plain, with nothing disabled.
///
/// It ends as move_within would row by row, but works column by column.
void fill_holes(Store& store, Chunk& open, Chunk& last);

} // namespace muster::detail
