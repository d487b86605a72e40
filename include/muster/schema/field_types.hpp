#pragma once

#include <muster/base/compiler.hpp>
#include <muster/base/literal.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

// Types for fields that keep a component trivially copyable.

namespace muster {

namespace detail {

struct InternedBits;

inline constexpr std::size_t longest_bounded_string = UINT16_MAX;

[[noreturn]] MUSTER_COLD void fail_string_too_long(std::string_view text, std::size_t capacity);

template <Literal Name, Literal... Names> constexpr std::size_t place_among() noexcept {
  std::size_t place = 0;
  static_cast<void>(((Name.view() != Names.view() && ++place != 0) && ...));
  return place;
}

} // namespace detail

/// Numbers that are reached by index, by name or as a span. A class that derives from it and adds
/// no data has the same schema.
template <class T, detail::Literal... Names>
  requires std::is_arithmetic_v<T> && (sizeof...(Names) > 0)
struct NamedVector {

  constexpr NamedVector() noexcept = default;
  constexpr NamedVector(std::conditional_t<Names.view().empty(), void, T>... values) noexcept
      : values_{values...} {}

  [[nodiscard]] static constexpr std::size_t size() noexcept { return sizeof...(Names); }
  constexpr T& operator[](std::size_t at) noexcept { return values_[at]; }
  constexpr const T& operator[](std::size_t at) const noexcept { return values_[at]; }

  template <detail::Literal Name>
    requires(detail::place_among<Name, Names...>() < sizeof...(Names))
  [[nodiscard]] constexpr T& get() noexcept {
    return values_[detail::place_among<Name, Names...>()];
  }
  template <detail::Literal Name>
    requires(detail::place_among<Name, Names...>() < sizeof...(Names))
  [[nodiscard]] constexpr const T& get() const noexcept {
    return values_[detail::place_among<Name, Names...>()];
  }

  [[nodiscard]] constexpr std::span<T, sizeof...(Names)> span() noexcept { return values_; }
  [[nodiscard]] constexpr std::span<const T, sizeof...(Names)> span() const noexcept {
    return values_;
  }

  friend constexpr bool operator==(const NamedVector&, const NamedVector&) noexcept = default;

private:
  std::array<T, sizeof...(Names)> values_{};
};

/// Up to `Capacity` bytes of text, held inline.
template <std::size_t Capacity>
  requires(Capacity > 0 && Capacity <= detail::longest_bounded_string)
class BoundedString {
public:
  constexpr BoundedString() noexcept = default;
  /// Error: limit, if the text does not fit.
  template <std::convertible_to<std::string_view> Text>
  constexpr BoundedString(const Text& source) {
    const std::string_view text = source;
    if (text.size() > Capacity) {
      detail::fail_string_too_long(text, Capacity);
    }
    length_ = static_cast<std::uint16_t>(text.copy(letters_.data(), Capacity));
  }

  /// As much of the text as fits, without splitting a UTF-8 character.
  [[nodiscard]] static constexpr BoundedString truncated(std::string_view text) {
    std::size_t length = text.size() < Capacity ? text.size() : Capacity;
    while (length > 0 && length < text.size() &&
           (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80U) {
      --length;
    }
    return text.substr(0, length);
  }

  [[nodiscard]] constexpr std::string_view view() const noexcept {
    return {letters_.data(), length_};
  }
  constexpr operator std::string_view() const noexcept { return view(); }

  friend constexpr bool operator==(const BoundedString&, const BoundedString&) noexcept = default;

private:
  // The core relies on this order, and on zeros after the text.
  std::uint16_t length_ = 0;
  std::array<char, Capacity> letters_{};
};

/// Stands for a text in a world's string table: see World::strings. Equal texts give equal values,
/// in any world and on any thread. The default is the empty text.
class Interned {
public:
  constexpr Interned() noexcept = default;
  friend constexpr bool operator==(Interned, Interned) noexcept = default;

private:
  friend struct detail::InternedBits;
  std::uint64_t hash_ = 0;
};

namespace detail {

struct InternedBits {
  static constexpr std::uint64_t of(Interned text) noexcept { return text.hash_; }
  static constexpr Interned make(std::uint64_t hash) noexcept {
    Interned text;
    text.hash_ = hash;
    return text;
  }
};

} // namespace detail

} // namespace muster
