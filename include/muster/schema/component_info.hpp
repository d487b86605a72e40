#pragma once

#include <muster/base/type_id.hpp>
#include <muster/schema/copyable.hpp>
#include <muster/schema/link_traits.hpp>
#include <muster/schema/traits.hpp>
#include <muster/schema/value.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

namespace muster::detail {

struct ComponentInfo;

struct LinkInfo {
  LinkTraits traits;
  const ComponentInfo* data;
};

/// Tags that hide an archetype from most queries.
enum class Marker : std::uint8_t { none, prefab, remnant };

/// All that the core knows of a component type.
struct ComponentInfo : TypeId {
  std::size_t size;
  std::size_t alignment;
  Storage storage;
  bool plain;
  bool tag; ///< Needs no bytes.
  bool move_may_throw;
  const ValueOps* move;
  const ValueOps* copy;                    ///< Null if the type cannot be copied.
  void (*move_back)(void* to, void* from); ///< Undoes a move, by assignment alone.
  void (*destroy)(void* value) noexcept;
  bool retained;
  Marker marker;
  const LinkInfo* link; ///< Null unless this is the tag of a link type.

  /// The type of the value that a call on this one carries.
  [[nodiscard]] const ComponentInfo& value_type() const noexcept {
    return link != nullptr ? *link->data : *this;
  }
};

template <class T>
inline constexpr bool is_tag = std::is_empty_v<T> && std::is_trivially_default_constructible_v<T> &&
                               is_plain<T> && sizeof(T) == 1 && storage_of<T> != Storage::sparse;

template <class T> constexpr const ValueOps* copy_ops_if_any() {
  if constexpr (really_copyable<T>()) {
    return copy_ops<T>;
  } else {
    return nullptr;
  }
}

template <class T> void move_back([[maybe_unused]] void* to, [[maybe_unused]] void* from) {
  if constexpr (!std::is_nothrow_move_constructible_v<T>) {
    *static_cast<T*>(to) = std::move(*static_cast<T*>(from));
  }
}

template <class T>
inline constexpr TypeId component_id =
    make_type_id<T>(traits<T>.name, (std::uint64_t{traits<T>.version} << 8) |
                                        (traits<T>.retained ? 16U : 0U) |
                                        static_cast<unsigned>(storage_of<T>));

template <class R>
inline constexpr TypeId component_id<Linked<R>> =
    make_type_id<R>(traits<R>.name, (std::uint64_t{traits<R>.version} << 8) |
                                        (R::link.many ? 32U : 0U) | (R::link.symmetric ? 64U : 0U));

template <class T> constexpr const LinkInfo* link_info_of(T* /*type*/) noexcept { return nullptr; }
template <class R> constexpr const LinkInfo* link_info_of(Linked<R>* /*type*/) noexcept;

template <class T>
inline constexpr Marker marker_of =
    std::same_as<T, Prefab> ? Marker::prefab
                            : (std::same_as<T, Remnant> ? Marker::remnant : Marker::none);

template <Storable T>
inline constinit ComponentInfo value_info{
    component_id<T>,
    sizeof(T),
    alignof(T),
    storage_of<T>,
    is_plain<T>,
    is_tag<T>,
    !is_plain<T> && !std::is_nothrow_move_constructible_v<T>,
    move_ops<T>,
    copy_ops_if_any<T>(),
    &move_back<T>,
    [](void* value) noexcept { static_cast<T*>(value)->~T(); },
    traits<T>.retained,
    marker_of<T>,
    link_info_of(static_cast<T*>(nullptr))};

template <class R> inline constexpr LinkInfo link_info{R::link, &value_info<R>};

template <class R> constexpr const LinkInfo* link_info_of(Linked<R>* /*type*/) noexcept {
  static_assert(!(R::link.symmetric && R::link.acyclic),
                "muster: a symmetric link is a cycle, so it cannot be acyclic");
  return &link_info<R>;
}

template <class T> constexpr ComponentInfo& checked_info() noexcept {
  static_assert(!HasLinkTraits<T>,
                "muster: a link type is no component; use link, With<R> or get<R>(from, to)");
  return value_info<T>;
}

template <Storable T> inline constexpr const ComponentInfo& component_info = checked_info<T>();

/// The component types of one spawn call, in the order of its arguments.
struct BundleKey : TypeKey {
  std::span<const ComponentInfo* const> components;
};

template <class... Ts> constexpr std::uint64_t hash_components() {
  std::uint64_t hash = sizeof...(Ts);
  ((hash = mix_hash(hash, component_id<Ts>.hash)), ...);
  return hash;
}

template <class... Ts>
inline constexpr std::array<const ComponentInfo*, sizeof...(Ts)> component_infos{
    &component_info<Ts>...};

template <class... Ts>
inline constinit BundleKey bundle_key{{hash_components<Ts...>()}, component_infos<Ts...>};

} // namespace muster::detail
