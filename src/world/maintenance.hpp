#pragma once

#include "base/unwind.hpp"

#include <muster/edits/core.hpp>
#include <muster/world/options.hpp>

// What a world does between ticks, and at its end.

namespace muster::detail {

struct WorldState;

/// Returns how many entities of destroy_later it has destroyed.
std::size_t flush(WorldState& state);
void clear(WorldState& state, const ClearOptions& options);
CompactStats compact(WorldState& state, const CompactOptions& options);
MemoryStats measure_memory(const WorldState& state);
/// Ends the windows, watches and cursors that have no handle, and the tracking that nobody needs.
void drop_unused_readers(WorldState& state) noexcept;

/// Ends every object of the user's. Structural calls made meanwhile are dropped.
void empty_for_good(WorldState& state, FirstError& error) noexcept;

} // namespace muster::detail
