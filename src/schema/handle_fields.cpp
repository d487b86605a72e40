#include "schema/handle_fields.hpp"

#include <algorithm>

namespace muster::detail {

namespace {

/// The schemas that lead to the one at hand, which a recursive type meets again.
struct SchemaPath {
  const Schema* schema;
  const SchemaPath* outer;
};

bool leads_to(const SchemaPath& path, ValueKind kind) noexcept {
  for (const SchemaPath* outer = path.outer; outer != nullptr; outer = outer->outer) {
    if (outer->schema == path.schema) {
      return false;
    }
  }
  const Schema& schema = *path.schema;
  return schema.kind == kind ||
         (schema.element != nullptr && leads_to({schema.element, &path}, kind)) ||
         std::ranges::any_of(schema.fields, [&](const SchemaField& field) {
           return leads_to({field.schema, &path}, kind);
         });
}

} // namespace

bool may_hold(const Schema& schema, ValueKind kind) noexcept {
  return leads_to({&schema, nullptr}, kind);
}

} // namespace muster::detail
