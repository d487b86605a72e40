#pragma once

#include <muster/base/type_id.hpp>
#include <muster/schema/component_info.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace muster {
namespace detail {

/// A component type that may be const.
template <class T>
concept MaybeConst = Storable<std::remove_const_t<T>>;

} // namespace detail

/// Matches always. The callback gets a pointer, null where T is absent or disabled.
template <detail::MaybeConst T> struct Optional {};
/// Matches entities that have all of these.
template <detail::MaybeConst... Ts> struct With {};
/// Matches entities that have none of these, not even disabled.
template <detail::MaybeConst... Ts> struct Without {};
/// Matches entities that have at least one of these.
template <detail::MaybeConst... Ts> struct AnyOf {};
/// Makes the query treat disabled entities and components as enabled.
struct IncludeDisabled {};

namespace detail {

enum class Role : std::uint8_t {
  data,
  optional,
  with,
  without,
  any_of, ///< Opens a group, which the `choice` keys after it fill.
  choice,
  include_disabled,
};

struct TermKey {
  Role role = Role::data;
  const ComponentInfo* type = nullptr;
};

template <Role Kind, class T> struct Mention {
  static constexpr TermKey key{Kind, &component_info<std::remove_const_t<T>>};
  static constexpr std::uint64_t hash =
      mix_hash(component_id<std::remove_const_t<T>>.hash, static_cast<unsigned>(Kind));
};
template <Role Kind> struct Mention<Kind, void> {
  static constexpr TermKey key{Kind, nullptr};
  static constexpr std::uint64_t hash = static_cast<unsigned>(Kind);
};

/// What a term asks for. `Data` lists the term itself if callbacks get an argument for it.
template <class T> struct TermTraits {
  using Mentions = TypeList<Mention<Role::data, T>>;
  using Data = TypeList<T>;
  using Target = T;
  using Argument = T&;
};
template <class T> struct TermTraits<Optional<T>> {
  using Mentions = TypeList<Mention<Role::optional, T>>;
  using Data = TypeList<Optional<T>>;
  using Target = T;
  using Argument = T*;
};
template <class... Mentioned> struct FilterTraits {
  using Mentions = TypeList<Mentioned...>;
  using Data = TypeList<>;
};
template <class... Ts> struct TermTraits<With<Ts...>> : FilterTraits<Mention<Role::with, Ts>...> {};
template <class... Ts>
struct TermTraits<Without<Ts...>> : FilterTraits<Mention<Role::without, Ts>...> {};
template <class... Ts>
struct TermTraits<AnyOf<Ts...>>
    : FilterTraits<Mention<Role::any_of, void>, Mention<Role::choice, Ts>...> {};
template <>
struct TermTraits<IncludeDisabled> : FilterTraits<Mention<Role::include_disabled, void>> {};

/// Terms other than components are empty structs, so they pass the same test.
template <class T>
concept Term = MaybeConst<T>;

/// The component of a data term, with its const.
template <class D> using Target = typename TermTraits<D>::Target;
template <class D> using Stored = std::remove_const_t<Target<D>>;
template <class D> using Argument = typename TermTraits<D>::Argument;

template <class... As, class... Bs>
TypeList<As..., Bs...> operator+(TypeList<As...>, TypeList<Bs...>);

template <class... Terms>
using DataTerms = decltype((TypeList<>{} + ... + typename TermTraits<Terms>::Data{}));
template <class... Terms>
using Mentions = decltype((TypeList<>{} + ... + typename TermTraits<Terms>::Mentions{}));

/// What a list of data terms allows.
template <class List> struct Grants;
template <class... Ds> struct Grants<TypeList<Ds...>> {
  static constexpr bool distinct = all_distinct<Stored<Ds>...>;
  template <class T> static constexpr bool reads = occurrences<T, Stored<Ds>...> > 0;
  template <class T> static constexpr bool writes = occurrences<T, Target<Ds>...> > 0;

  template <class T> static constexpr std::size_t position() {
    std::size_t before = 0;
    static_cast<void>(((!std::is_same_v<T, Stored<Ds>> && ++before != 0) && ...));
    return before;
  }
};

/// The terms of one query type.
struct QueryKey : TypeKey {
  std::span<const TermKey> terms;
};

template <class List> struct KeyOfMentions;
template <class... Ms> struct KeyOfMentions<TypeList<Ms...>> {
  static constexpr std::array<TermKey, sizeof...(Ms)> terms{Ms::key...};
  static constexpr std::uint64_t hash() {
    std::uint64_t result = 0;
    ((result = mix_hash(result, Ms::hash)), ...);
    return result;
  }
  static inline constinit QueryKey key{{hash()}, terms};
};

template <class... Terms> const QueryKey& query_key() noexcept {
  return KeyOfMentions<Mentions<Terms...>>::key;
}

} // namespace detail
} // namespace muster
