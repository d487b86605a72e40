#pragma once

#include "schema/values.hpp"

#include <muster/schema/reflect.hpp>

#include <cstddef>

// Finds the Entity and Ref fields of a value, however deep they lie.

namespace muster::detail {

/// Whether a value of the schema can have a part of that kind.
bool may_hold(const Schema& schema, ValueKind kind) noexcept;

/// Calls `visit(Handle&)`, where Handle is Entity, Ref or Interned.
template <class Handle, class Visit>
void for_each_handle(const Schema& schema, void* value, Visit&& visit) {
  auto* bytes = static_cast<std::byte*>(value);
  if (schema.kind == kind_of<Handle>()) {
    visit(*static_cast<Handle*>(value));
  } else if (schema.kind == ValueKind::structure) {
    for (const SchemaField& field : schema.fields) {
      if (field.schema->kind >= ValueKind::entity) {
        for_each_handle<Handle>(*field.schema, bytes + field.offset, visit);
      }
    }
  } else if (schema.element != nullptr && schema.element->kind >= ValueKind::entity) {
    const Elements elements = elements_of(schema, value);
    for (std::size_t at = 0; at < elements.count; ++at) {
      for_each_handle<Handle>(*schema.element, elements[at], visit);
    }
  }
}

/// Replaces each handle with what `map(Entity)` returns for it. A Ref that was nulled stays so.
template <class Map> void remap_handles(const Schema& schema, void* value, const Map& map) {
  for_each_handle<Entity>(schema, value, [&](Entity& entity) { entity = map(entity); });
  for_each_handle<Ref>(schema, value, [&](Ref& ref) { ref = ref ? Ref(map(ref)) : ref; });
}

} // namespace muster::detail
