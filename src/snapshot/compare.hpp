#pragma once

#include "snapshot/image.hpp"

namespace muster::detail {

/// Bit for bit, apart from padding. Side data that is not plain never counts as equal.
bool equal_values(const Schema& schema, const void* one, const void* other);

std::optional<Difference> first_difference(const Image& a, const Image& b);

} // namespace muster::detail
