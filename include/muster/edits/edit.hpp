#pragma once

#include <muster/base/entity.hpp>
#include <muster/schema/component_info.hpp>

#include <cstdint>

namespace muster::detail {

class EditQueue;
class QueryPlan;
struct WorldCore;

/// Where a structural call goes: into `queue`, or with none straight to the world.
struct Route {
  WorldCore* core;
  EditQueue* queue = nullptr;
};

/// The verbs up to `disable` act on one component, or with the last two on a whole entity.
enum class Verb : std::uint8_t {
  add,
  set,
  remove,
  update, ///< A set that must not insert.
  enable,
  disable,
  spawn,
  destroy,
  link,
  relink, ///< A link that overwrites the value of one that exists.
  unlink,
  clone,
  instantiate,
  make_prefab,
  destroy_later
};

/// One structural call, whether it is made at once, queued, or recorded by a job. It names types
/// by their keys, so making one touches no world.
struct Edit {
  [[nodiscard]] bool makes_entity() const noexcept {
    return verb == Verb::spawn || verb == Verb::clone || verb == Verb::instantiate;
  }
  /// The component or link type, or null where the whole entity is meant. Not for a spawn.
  [[nodiscard]] const ComponentInfo* type() const noexcept {
    return static_cast<const ComponentInfo*>(subject);
  }
  [[nodiscard]] const BundleKey& bundle() const noexcept {
    return *static_cast<const BundleKey*>(subject);
  }
  /// The values of a spawn, one for each type of its bundle.
  [[nodiscard]] const Value* values() const noexcept {
    return static_cast<const Value*>(value.from);
  }

  Verb verb{};
  bool is_batch = false;  ///< It applies to each match of `plan`.
  bool continued = false; ///< More of the same call follows, and hooks wait for it.
  bool entity_is_pending = false;
  bool other_is_pending = false;
  union {
    Entity entity{};
    Entity* pending_entity; ///< Where the handle will stand, or is to be put, at the edit's turn.
  };
  const TypeKey* subject = nullptr;
  Value value{};
  union {
    Entity other{}; ///< The target of a link, or the original of a copy.
    const Entity* pending_other;
    QueryPlan* plan;
  };
};

inline Edit spawn_edit(const BundleKey& bundle, const Value* values) noexcept {
  return {.verb = Verb::spawn,
          .entity{},
          .subject = &bundle,
          .value{nullptr, const_cast<Value*>(values)},
          .other{}};
}

/// `type` is null where the whole entity is meant.
inline Edit entity_edit(Verb verb, Entity entity, const ComponentInfo* type = nullptr,
                        Value value = {}, Entity other = {}) noexcept {
  return {.verb = verb, .entity = entity, .subject = type, .value = value, .other = other};
}

/// `verb` is clone or instantiate.
inline Edit copy_edit(Verb verb, Entity original) noexcept {
  return entity_edit(verb, {}, nullptr, {}, original);
}

/// The name of the public call, for error messages.
const char* name_of(Verb verb) noexcept;

} // namespace muster::detail
