#pragma once

#include <muster/base/mask.hpp>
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

/// Like the term T, but writing through it does not count as a change.
template <detail::Storable T> struct Unmarked {};
/// Matches entities whose T was added in the query's window.
template <detail::MaybeConst T> struct Added {};
/// Matches entities whose T was added, set or given out for writing in the query's window.
template <detail::MaybeConst T> struct Changed {};

namespace detail {

template <class T> inline constexpr bool is_change_term = false;
template <class T> inline constexpr bool is_change_term<Added<T>> = true;
template <class T> inline constexpr bool is_change_term<Changed<T>> = true;

} // namespace detail

/// Matches entities that have the component of an Added or Changed term, and do not pass it.
template <class Term>
  requires detail::is_change_term<Term>
struct Not {};
/// Matches entities that have a link of type R to the entity given to Query::to.
template <detail::LinkType R> struct LinkedTo {};

namespace detail {

enum class Role : std::uint8_t {
  data,
  optional,
  with,
  without,
  any_of, ///< Opens a group, which the `choice` keys after it fill.
  choice,
  include_disabled,
  include_copies,
  linked_to,
  via, ///< From here to `link` are the roles of joins. This and the next three have nested terms.
  from,
  up,
  negation,
  variable,
  entity,
  link,
  added,
  changed,
  not_added,
  not_changed,
};

constexpr bool is_change_role(Role role) noexcept { return role >= Role::added; }
constexpr bool is_join_role(Role role) noexcept { return role >= Role::via && role <= Role::link; }

struct QueryKey;

struct TermKey {
  Role role = Role::data;
  const ComponentInfo* type = nullptr;
  const QueryKey* nested = nullptr;
  std::uint64_t number = 0; ///< The hash of a variable's name, or the bits of a fixed entity.

  friend bool operator==(const TermKey&, const TermKey&) = default;
};

/// The type by which systems declare their use of a component, which may be a link type's tag.
template <class T> struct SubjectOf {
  using Type = T;
};
template <class R> struct SubjectOf<Linked<R>> {
  using Type = R;
};

template <Role Kind, class T> struct Mention {
  static constexpr Role role = Kind;
  using Type = std::remove_const_t<T>;
  /// What it reads without giving it to the callback, as const.
  using Watched = std::conditional_t<is_change_role(Kind),
                                     TypeList<const typename SubjectOf<Type>::Type>, TypeList<>>;
  static constexpr bool windowed = is_change_role(Kind);
  static constexpr TermKey key{Kind, &component_info<std::remove_const_t<T>>};
  static constexpr std::uint64_t hash =
      mix_hash(component_id<std::remove_const_t<T>>.hash, static_cast<unsigned>(Kind));
};
template <Role Kind> struct Mention<Kind, void> {
  static constexpr Role role = Kind;
  using Type = void;
  using Watched = TypeList<>;
  static constexpr bool windowed = false;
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
/// One of the types in With, Without or AnyOf. joins.hpp adds to it.
template <Role Kind, class T> struct FilterMention : Mention<Kind, Presence<T>> {};

template <class... Ts>
struct TermTraits<With<Ts...>>
    : FilterTraits<FilterMention<Role::with, std::remove_const_t<Ts>>...> {};
template <class... Ts>
struct TermTraits<Without<Ts...>>
    : FilterTraits<FilterMention<Role::without, std::remove_const_t<Ts>>...> {};
template <class... Ts>
struct TermTraits<AnyOf<Ts...>>
    : FilterTraits<Mention<Role::any_of, void>,
                   FilterMention<Role::choice, std::remove_const_t<Ts>>...> {};
template <>
struct TermTraits<IncludeDisabled> : FilterTraits<Mention<Role::include_disabled, void>> {};
/// The term by which a Spatial sees the copies of other ranks' entities.
struct IncludeCopies {};
template <> struct TermTraits<IncludeCopies> : FilterTraits<Mention<Role::include_copies, void>> {};

template <class T> struct TermTraits<Unmarked<T>> : TermTraits<T> {};
template <class T>
struct TermTraits<Added<T>> : FilterTraits<Mention<Role::added, Presence<std::remove_const_t<T>>>> {
};
template <class T>
struct TermTraits<Changed<T>>
    : FilterTraits<Mention<Role::changed, Presence<std::remove_const_t<T>>>> {};
template <class T>
struct TermTraits<Not<Added<T>>>
    : FilterTraits<Mention<Role::not_added, Presence<std::remove_const_t<T>>>> {};
template <class T>
struct TermTraits<Not<Changed<T>>>
    : FilterTraits<Mention<Role::not_changed, Presence<std::remove_const_t<T>>>> {};
template <class R>
struct TermTraits<LinkedTo<R>> : FilterTraits<Mention<Role::linked_to, Linked<R>>> {};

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

/// A bit for each data term that a loop may write.
struct Writes {
  Word marked = 0;
  Word unmarked = 0;
};

template <class T> inline constexpr bool is_unmarked = false;
template <class T> inline constexpr bool is_unmarked<Unmarked<T>> = true;

template <class... Terms> constexpr Writes writes_of() noexcept {
  Writes writes;
  [[maybe_unused]] std::size_t position = 0;
  [[maybe_unused]] const auto note = [&]<class... Ds>(TypeList<Ds...> /*none_or_one*/, Word& bits) {
    ((bits |= std::is_const_v<Target<Ds>> ? 0 : bit_of(position), ++position), ...);
  };
  (note(typename TermTraits<Terms>::Data{}, is_unmarked<Terms> ? writes.unmarked : writes.marked),
   ...);
  return writes;
}

template <class List> struct Census;

/// Counts the mentions of a query by role.
template <class... Ms> struct Census<TypeList<Ms...>> {
  template <Role... Roles> static constexpr std::size_t count() noexcept {
    [[maybe_unused]] const auto counts = [](Role role) { return ((role == Roles) || ...); };
    return (std::size_t{0} + ... + counts(Ms::role));
  }
  static constexpr bool windowed = (Ms::windowed || ...);
  static constexpr bool windowed_in_join = ((Ms::windowed && is_join_role(Ms::role)) || ...);
  static constexpr bool joined = (is_join_role(Ms::role) || ...);
  using Watched = decltype((TypeList<>{} + ... + typename Ms::Watched{}));
};

/// The data terms, and what the change terms and joins read.
template <class... Terms>
using UsedTerms = decltype(DataTerms<Terms...>{} + typename Census<Mentions<Terms...>>::Watched{});

/// Whether a data term comes from a join, and not from the row itself.
template <class D> inline constexpr bool is_joined = false;
/// Whether it makes a loop visit a row more than once.
template <class D> inline constexpr bool is_repeating = false;
/// Whether the visits of two rows may write one value through it.
template <class D> inline constexpr bool is_written_twice = false;

template <class D> using OwnType = std::conditional_t<is_joined<D>, void, Stored<D>>;

/// What a list of data terms allows.
template <class List> struct Grants;
template <class... Ds> struct Grants<TypeList<Ds...>> {
  static_assert(sizeof...(Ds) <= word_bits, "muster: a query takes at most 64 data terms");
  static constexpr bool distinct =
      ((is_joined<Ds> || occurrences<Stored<Ds>, OwnType<Ds>...> == 1) && ...);
  static constexpr bool joins = (is_joined<Ds> || ...);
  static constexpr bool repeats = (is_repeating<Ds> || ...);
  static constexpr bool writes_twice = (is_written_twice<Ds> || ...);
  /// Whether a join may give one row what the visit of another writes.
  static constexpr bool joins_own_writes =
      ((is_joined<Ds> && !is_repeating<Ds> && occurrences<Stored<Ds>, Target<Ds>...> != 0) || ...);
  template <class T> static constexpr bool reads = occurrences<T, Stored<Ds>...> > 0;
  template <class T> static constexpr bool writes = occurrences<T, Target<Ds>...> > 0;

  template <class T> static constexpr std::size_t position() {
    std::size_t before = 0;
    static_cast<void>(((!std::is_same_v<T, OwnType<Ds>> && ++before != 0) && ...));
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
