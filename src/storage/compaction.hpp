#pragma once

#include "storage/store.hpp"

#include <cstddef>

namespace muster::detail {

/// Moves the last rows of each archetype into its holes.
void close_holes(Store& store);

/// Closes holes, then frees the slack of each archetype and pool that has `min_bytes` of it.
void free_slack(Store& store, std::size_t min_bytes);

/// Both, for one archetype.
void shrink(Store& store, Archetype& archetype);

} // namespace muster::detail
