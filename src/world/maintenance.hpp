#pragma once

#include "world/state.hpp"

// What a world does between ticks, and at its end.

namespace muster::detail {

/// Error: during_iteration, inside a loop, hook or system.
void require_idle(const WorldState& state, const char* call);

void flush(WorldState& state);
void clear(WorldState& state, const ClearOptions& options);
CompactStats compact(WorldState& state, const CompactOptions& options);
MemoryStats measure_memory(const WorldState& state);

/// Ends every object of the user's. Structural calls made meanwhile are dropped.
void empty_for_good(WorldState& state, FirstError& error) noexcept;

} // namespace muster::detail
