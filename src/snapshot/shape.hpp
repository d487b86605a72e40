#pragma once

#include "schema/schema_builder.hpp"
#include "snapshot/image.hpp"

namespace muster::detail {

inline constexpr std::size_t deepest_shape = 64;
inline constexpr std::size_t deepest_value = 256;

inline void require_shallow(std::size_t depth) {
  if (depth > deepest_value) {
    fail(Errc::limit, {"save"}, "a value is nested more than 256 deep");
  }
}

/// A schema as a save holds it: a tree, without layout, and with each codec's saved form.
struct Shape {
  ValueKind kind = ValueKind::structure;
  std::uint32_t count = 0;
  std::uint32_t back = 0; ///< If not zero, this stands for the shape that many levels up.
  std::vector<std::string> names{};
  std::vector<Shape> parts{}; ///< The fields, or the one element.

  friend bool operator==(const Shape&, const Shape&) = default;
};

/// Error: undeclared, for side data, naming the field.
Shape shape_of(const Schema& schema);
/// Errors: bad_data, limit.
const Schema& build_schema(const Shape& shape, std::string_view name, SchemaBuilder& builder,
                           Budget& budget);

/// Whether a value's bytes are its encoding, and any bytes are a value.
bool is_verbatim(const Schema& schema) noexcept;

/// For a schema with a codec.
HeldValue saved_form(const Schema& schema, const void* value);

} // namespace muster::detail
