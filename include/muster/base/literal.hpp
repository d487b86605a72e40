#pragma once

#include <cstddef>
#include <string_view>

namespace muster::detail {

/// A string literal as a template argument.
template <std::size_t Size> struct Literal {
  constexpr Literal(const char (&text)[Size]) noexcept {
    for (std::size_t at = 0; at < Size; ++at) {
      letters[at] = text[at];
    }
  }
  [[nodiscard]] constexpr std::string_view view() const noexcept { return {letters, Size - 1}; }

  char letters[Size]{};
};

} // namespace muster::detail
