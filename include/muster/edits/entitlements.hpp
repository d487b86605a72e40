#pragma once

#include <muster/edits/core.hpp>
#include <muster/query/terms.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

// What a system may reach. Its parameters keep to that by their types. A captured World does not,
// so a program built without NDEBUG checks each call.

namespace muster::detail {

#ifdef NDEBUG
#define MUSTER_CHECKS_USES false
#else
#define MUSTER_CHECKS_USES true
#endif

/// One identity for a type, whether it serves as a component, a resource or an event.
template <class T> inline constinit TypeId subject_id = component_id<T>;

enum class UseKind : std::uint8_t { component, resource, scoped, event };

struct Use {
  const TypeId* type;
  UseKind kind;
  bool writes;
  std::string_view name{}; ///< Of a resource.
};

/// A const T stands for reading.
template <class T> constexpr Use use_of(UseKind kind, std::string_view name = {}) noexcept {
  return {&subject_id<std::remove_const_t<T>>, kind, !std::is_const_v<T>, name};
}

/// Error: undeclared, unless the system that is running has declared the use.
void require_use(WorldCore& core, const Use& use, const char* call);
/// Error: undeclared, unless the system that is running takes World&. `type` may be null.
void require_whole_world(WorldCore& core, const TypeId* type, const char* call);

template <class T>
MUSTER_INLINE void check_use(WorldCore& core, const char* call, UseKind kind = UseKind::component,
                             std::string_view name = {}) {
  if (MUSTER_CHECKS_USES && core.restricted) [[unlikely]] {
    require_use(core, use_of<T>(kind, name), call);
  }
}

template <class... Ds>
MUSTER_INLINE void check_terms([[maybe_unused]] WorldCore& core, [[maybe_unused]] const char* call,
                               TypeList<Ds...> /*terms*/) {
  (check_use<Target<Ds>>(core, call), ...);
}

/// For a structural call on the components `Ts`, or on a whole entity.
template <class... Ts> MUSTER_INLINE void check_edit(WorldCore& core, const char* call) {
  if (MUSTER_CHECKS_USES && core.restricted) [[unlikely]] {
    const TypeId* const types[] = {&subject_id<Ts>..., nullptr};
    require_whole_world(core, types[0], call);
  }
}

} // namespace muster::detail
