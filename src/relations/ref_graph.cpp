#include "relations/ref_graph.hpp"

namespace muster::detail {
namespace {

template <class Test> bool null_refs_if(const Schema& schema, void* value, Test test) noexcept {
  bool any = false;
  for_each_ref(schema, value, [&](Ref& ref, RefPath /*path*/) {
    if (test(Entity(ref))) {
      RefBits::lose(ref);
      any = true;
    }
  });
  return any;
}

/// Null if the path no longer leads to a Ref.
Ref* follow_path(const Schema* schema, void* value, RefPath path) noexcept {
  while (schema->kind > ValueKind::ref) {
    const bool has_elements = schema->element != nullptr;
    const Elements elements = has_elements ? elements_of(*schema, value) : Elements{};
    const std::size_t count = has_elements ? elements.count : schema->fields.size();
    const auto step = static_cast<std::size_t>(path & low_bits(step_width(count)));
    if (step >= count) {
      return nullptr;
    }
    path >>= step_width(count);
    value = has_elements ? elements[step]
                         : static_cast<std::byte*>(value) + schema->fields[step].offset;
    schema = has_elements ? schema->element : schema->fields[step].schema;
  }
  return schema->kind == ValueKind::ref ? static_cast<Ref*>(value) : nullptr;
}

} // namespace

bool null_ref(const Schema& schema, void* value, RefPath path, Entity target) noexcept {
  Ref* ref = follow_path(&schema, value, path);
  if (ref != nullptr && *ref == target) {
    RefBits::lose(*ref);
    return true;
  }
  return null_refs_if(schema, value, [&](Entity other) { return other == target; });
}

bool null_dead_refs(const Schema& schema, void* value, const EntityIndex& entities) noexcept {
  return null_refs_if(schema, value, [&](Entity target) {
    return !entities.locate(target).alive() && !entities.locate(target).unloaded();
  });
}

} // namespace muster::detail
