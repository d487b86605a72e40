#pragma once

#include <muster/schema/schema.hpp>

#include <cstdint>
#include <string>
#include <variant>

namespace muster::detail {

/// Holds any number of a schema exactly.
using Number = std::variant<std::int64_t, std::uint64_t, double>;

constexpr bool is_number(Kind kind) noexcept { return kind <= Kind::float64; }
constexpr bool is_float(Kind kind) noexcept {
  return kind == Kind::float32 || kind == Kind::float64;
}

Number read_number(Kind kind, const void* value) noexcept;
/// Returns false, and writes nothing, if the kind cannot hold exactly that number.
bool write_number(Kind kind, void* value, Number number) noexcept;
/// The shortest text that reads back as the same number.
std::string number_text(Kind kind, const void* value);

} // namespace muster::detail
