#pragma once

#include <muster/schema/aggregate.hpp>
#include <muster/schema/copyable.hpp>
#include <muster/schema/field_types.hpp>
#include <muster/schema/ref.hpp>
#include <muster/schema/schema.hpp>

#include <array>
#include <bit>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace muster {

namespace detail {

template <class Owner, class Part> struct Described {
  std::string_view name;
  Part Owner::* member;
};

struct Undescribed {};

template <class T> inline constexpr bool is_description = false;
template <class... Owners, class... Parts>
inline constexpr bool is_description<const std::tuple<Described<Owners, Parts>...>> = true;

template <class T> constexpr auto member_fields() {
  if constexpr (requires { requires is_description<decltype(T::fields)>; }) {
    return T::fields;
  } else {
    return Undescribed{};
  }
}

} // namespace detail

/// One entry of a hand-written description.
template <class Owner, class Part>
  requires std::is_object_v<Part>
constexpr detail::Described<Owner, Part> field(std::string_view name,
                                               Part Owner::* member) noexcept {
  return {name, member};
}

/// Describes a type that is not a plain aggregate, as a std::tuple of `field(name, &T::member)`.
/// Give the type a member `static constexpr std::tuple fields{...}`, or specialise this.
template <class T> inline constexpr auto fields = detail::member_fields<T>();

namespace detail {

template <class T> struct Reflection {
  static const Schema schema;
};

template <class T>
concept HandDescribed = is_description<decltype(fields<T>)>;

template <class T> constexpr std::size_t field_count() {
  if constexpr (HandDescribed<T>) {
    return std::tuple_size_v<decltype(fields<T>)>;
  } else {
    return count_fields<T>();
  }
}

template <class T, std::size_t Index> constexpr auto field_address() {
  if constexpr (HandDescribed<T>) {
    return std::addressof(shell<T>.value.*std::get<Index>(fields<T>).member);
  } else {
    return std::get<Index>(field_addresses<T>);
  }
}

template <class T, std::size_t Index>
using FieldType = std::remove_cv_t<std::remove_pointer_t<decltype(field_address<T, Index>())>>;

template <class T, std::size_t Index> constexpr std::string_view field_name() {
  if constexpr (HandDescribed<T>) {
    return std::get<Index>(fields<T>).name;
  } else {
    return {field_letters<T, Index>.data(), field_letters<T, Index>.size()};
  }
}

template <class T, std::size_t Index>
inline constexpr std::size_t field_offset = [] {
  if constexpr (Index == 0 || HandDescribed<T> || std::is_empty_v<FieldType<T, Index>>) {
    return offset_in<T>(field_address<T, Index>());
  } else {
    // Starting after the field before keeps the search short in a large type.
    using Before = FieldType<T, Index - 1>;
    return offset_in<T>(field_address<T, Index>(),
                        std::is_empty_v<Before>
                            ? 0
                            : field_offset<T, Index - 1> +
                                  (std::is_array_v<Before> ? sizeof(Before) : 0));
  }
}();

template <class T>
inline constexpr auto field_list = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<SchemaField, sizeof...(Index)>{SchemaField{
      field_name<T, Index>(), &Reflection<FieldType<T, Index>>::schema, field_offset<T, Index>}...};
}(std::make_index_sequence<field_count<T>()>{});

template <class T> struct Container {
  static constexpr ValueKind kind = ValueKind::opaque;
};
template <class E, std::size_t Count> struct Container<E[Count]> {
  static constexpr ValueKind kind = ValueKind::array;
  static constexpr std::size_t count = Count;
  using Element = E;
};
template <class E, std::size_t Count> struct Container<std::array<E, Count>> {
  static constexpr ValueKind kind = ValueKind::array;
  static constexpr std::size_t count = Count;
  using Element = E;
};
template <std::default_initializable E>
  requires(!std::same_as<E, bool>)
struct Container<std::vector<E>> {
  static constexpr ValueKind kind = ValueKind::vector;
  using Element = E;
  using Held = std::vector<E>;
  static constexpr SequenceOps ops{
      [](const void* held) noexcept { return static_cast<const Held*>(held)->size(); },
      [](void* held) noexcept -> void* { return static_cast<Held*>(held)->data(); },
      [](void* held, std::size_t length) { *static_cast<Held*>(held) = Held(length); }};
};
template <std::default_initializable E> struct Container<std::optional<E>> {
  static constexpr ValueKind kind = ValueKind::optional;
  using Element = E;
  using Held = std::optional<E>;
  static constexpr SequenceOps ops{[](const void* held) noexcept -> std::size_t {
                                     return static_cast<const Held*>(held)->has_value();
                                   },
                                   [](void* held) noexcept -> void* {
                                     Held& optional = *static_cast<Held*>(held);
                                     return optional.has_value() ? std::addressof(*optional)
                                                                 : nullptr;
                                   },
                                   [](void* held, std::size_t length) {
                                     static_cast<Held*>(held)->reset();
                                     if (length != 0) {
                                       static_cast<Held*>(held)->emplace();
                                     }
                                   }};
};

template <class T> inline constexpr std::size_t bounded_capacity = 0;
template <std::size_t Capacity>
inline constexpr std::size_t bounded_capacity<BoundedString<Capacity>> = Capacity;

template <class T, Literal... Names>
NamedVector<T, Names...> vector_base(const NamedVector<T, Names...>*);
template <class T>
concept VecLike = sizeof(T) == sizeof(decltype(vector_base(static_cast<const T*>(nullptr))));

template <class T, Literal... Names>
inline constexpr std::array<SchemaField, sizeof...(Names)> vec_fields{SchemaField{
    Names.view(), &Reflection<T>::schema, place_among<Names, Names...>() * sizeof(T)}...};

template <class T, Literal... Names>
constexpr std::span<const SchemaField> fields_of_vec(const NamedVector<T, Names...>* /*type*/) {
  return vec_fields<T, Names...>;
}

template <class T> constexpr Lifecycle make_lifecycle() {
  Lifecycle life{};
  if constexpr (std::is_default_constructible_v<T>) {
    life.construct = [](void* to) { ::new (to) T(); };
  }
  if constexpr (really_copyable<T>()) {
    life.copy = [](void* to, const void* from) { ::new (to) T(*static_cast<const T*>(from)); };
  }
  if constexpr (std::is_move_constructible_v<T>) {
    life.move = [](void* to, void* from) { ::new (to) T(std::move(*static_cast<T*>(from))); };
  }
  life.destroy = [](void* value) noexcept { static_cast<T*>(value)->~T(); };
  return life;
}
template <class T> inline constexpr Lifecycle lifecycle = make_lifecycle<T>();

template <class T> constexpr ValueKind kind_of_integer() {
  // Whether char has a sign depends on the platform, and a schema must not.
  const ValueKind first =
      std::is_signed_v<T> && !std::same_as<T, char> ? ValueKind::int8 : ValueKind::uint8;
  return static_cast<ValueKind>(static_cast<int>(first) + std::countr_zero(sizeof(T)));
}

template <class T> constexpr ValueKind kind_of() {
  if constexpr (std::is_enum_v<T>) {
    return kind_of<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return ValueKind::boolean;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    return kind_of_integer<T>();
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return sizeof(T) == 4 ? ValueKind::float32 : ValueKind::float64;
  } else if constexpr (std::same_as<T, Entity> || std::same_as<T, Ref>) {
    return std::same_as<T, Ref> ? ValueKind::ref : ValueKind::entity;
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, Interned>) {
    return std::same_as<T, Interned> ? ValueKind::interned : ValueKind::string;
  } else if constexpr (bounded_capacity<T> != 0) {
    return ValueKind::bounded_string;
  } else if constexpr (VecLike<T>) {
    return ValueKind::structure;
  } else if constexpr (Container<T>::kind != ValueKind::opaque) {
    return Container<T>::kind;
  } else {
    return HandDescribed<T> || field_count<T>() != uncountable ? ValueKind::structure
                                                               : ValueKind::opaque;
  }
}

template <class T>
concept HasCodec = requires(const T& value) { Saving<T>::write(value); };

template <class T,
          class Saved = std::remove_cvref_t<decltype(Saving<T>::write(std::declval<const T&>()))>>
inline constexpr Codec codec{&Reflection<Saved>::schema,
                             [](const void* value, void* saved) {
                               *static_cast<Saved*>(saved) =
                                   Saving<T>::write(*static_cast<const T*>(value));
                             },
                             [](void* saved, void* value) {
                               *static_cast<T*>(value) =
                                   Saving<T>::read(std::move(*static_cast<Saved*>(saved)));
                             }};

template <class T> constexpr Schema make_schema() {
  constexpr ValueKind kind = kind_of<T>();
  Schema schema{kind, spelling<T>(), sizeof(T), alignof(T)};
  schema.internal.plain = std::is_trivially_copyable_v<T>;
  schema.count = bounded_capacity<T>;
  if constexpr (!std::is_array_v<T>) {
    schema.internal.life = &lifecycle<T>;
  }
  if constexpr (HasCodec<T>) {
    schema.internal.codec = &codec<T>;
  }
  if constexpr (requires { Saving<T>::renamed; }) {
    schema.internal.renamed = Saving<T>::renamed;
  }
  if constexpr (VecLike<T>) {
    schema.fields = fields_of_vec(static_cast<const T*>(nullptr));
  } else if constexpr (kind == ValueKind::structure) {
    schema.fields = field_list<T>;
  } else if constexpr (kind == ValueKind::array || kind == ValueKind::vector ||
                       kind == ValueKind::optional) {
    schema.element = &Reflection<std::remove_cv_t<typename Container<T>::Element>>::schema;
    if constexpr (kind == ValueKind::array) {
      schema.count = Container<T>::count;
    } else {
      schema.internal.sequence = &Container<T>::ops;
    }
  }
  return schema;
}

// Defined apart, so that a type can hold a vector of itself.
template <class T> constinit const Schema Reflection<T>::schema = make_schema<T>();

template <class Pointer> struct MemberOf;
template <class T, class Part> struct MemberOf<Part T::*> {
  using Owner = T;
  using Type = Part;
};

template <auto Member> using OwnerOf = typename MemberOf<decltype(Member)>::Owner;

template <auto Member, class T = OwnerOf<Member>>
inline constexpr std::size_t member_offset = offset_in<T>(std::addressof(shell<T>.value.*Member));

} // namespace detail

/// A type that is neither a plain aggregate nor described has ValueKind::opaque.
template <class T>
  requires std::is_object_v<T>
[[nodiscard]] constexpr const Schema& schema_of() noexcept {
  return detail::Reflection<std::remove_cv_t<T>>::schema;
}

} // namespace muster
