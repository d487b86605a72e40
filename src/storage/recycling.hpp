#pragma once

#include <muster/storage/component.hpp>

// Where the values of a sparse component come from, and where they go.

namespace muster::detail {

void* make_pooled(Component& component, const Value& value);
void end_pooled(Component& component, void* value) noexcept;

/// Makes room for `size` values, and where they are recycled, makes those too.
void fill_pool(Component& component, std::size_t size);
/// Destroys recycled values until at most `size` exist, in use or not.
void drain_pool(Component& component, std::size_t size) noexcept;

} // namespace muster::detail
