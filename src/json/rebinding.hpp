#pragma once

#include "world/host.hpp"
#include "json/outline.hpp"

namespace muster::detail {

/// Mends the handles of a scene's entities after a load or a rollback. A save may come from a game
/// that made the same entities in another order, so the named ones are found again by their paths.
/// It may even be of another level, above all if it was loaded with `fresh`. Those that are not
/// found then get null. Error: bad_data, in both cases, if the scene has entities without names.
void find_handles_again(const Host& host, const Outline& outline, bool was_fresh,
                        std::span<Entity> handles);

} // namespace muster::detail
