#pragma once

#include <muster/world/edits.hpp>

namespace muster::detail {

/// The name of the public call, for error messages.
const char* name_of(Edit edit) noexcept;

/// Makes the call that a request describes. Returns the entity that it makes, if any.
Entity submit_request(Route route, const Request& request);

} // namespace muster::detail
