#pragma once

#include "world/host.hpp"
#include "json/outline.hpp"

namespace muster::detail {

/// Mends the handles of a scene's entities after a load or a rollback. A save may come from a game
/// that made the same entities in another order, so the named ones are found again by their paths.
/// Error: bad_data, if it does and the scene has entities without names.
void find_handles_again(const Host& host, const Outline& outline, std::span<Entity> handles);

} // namespace muster::detail
