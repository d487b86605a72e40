#pragma once

#include <muster/schema/schema.hpp>

#include <string>
#include <string_view>

namespace muster::detail {

/// A float that is not finite is a string: "Infinity", "-Infinity", "NaN", or "NaN:" and its bits.
void append_number(std::string& out, ValueKind kind, const void* value);
/// A float is rounded to the nearest; an integer must be exact. Error: bad_data.
void parse_number(std::string_view text, ValueKind kind, void* value);

} // namespace muster::detail
