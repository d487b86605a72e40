#include "snapshot/numbers.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

namespace muster::detail {

namespace {

using NumberTypes =
    std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
               std::uint16_t, std::uint32_t, std::uint64_t, float, double>;

/// Calls `visit(T{})` for the type of that kind.
template <class Visit> void with_type(ValueKind kind, Visit visit) {
  int at = 0;
  std::apply([&](auto... zero) { ((at++ == static_cast<int>(kind) ? visit(zero) : void()), ...); },
             NumberTypes{});
}

template <class To, class From> std::optional<To> exactly(From from) noexcept {
  if constexpr (std::is_same_v<To, bool>) {
    return from == From{0} || from == From{1} ? std::optional(from == From{1}) : std::nullopt;
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    return std::in_range<To>(from) ? std::optional(static_cast<To>(from)) : std::nullopt;
  } else if constexpr (std::is_integral_v<To>) {
    const double end = std::ldexp(1.0, std::numeric_limits<To>::digits);
    const bool fits =
        from >= (std::is_signed_v<To> ? -end : 0) && from < end && std::trunc(from) == from;
    return fits ? std::optional(static_cast<To>(from)) : std::nullopt;
  } else if constexpr (std::is_integral_v<From>) {
    return exactly<From>(static_cast<double>(static_cast<To>(from))) == from
               ? std::optional(static_cast<To>(from))
               : std::nullopt;
  } else {
    const bool fits = !std::isfinite(from) ||
                      (std::abs(from) <= static_cast<double>(std::numeric_limits<To>::max()) &&
                       static_cast<double>(static_cast<To>(from)) == from);
    return fits ? std::optional(static_cast<To>(from)) : std::nullopt;
  }
}

} // namespace

Number read_number(ValueKind kind, const void* value) noexcept {
  Number number;
  with_type(kind, [&]<class T>(T held) {
    std::memcpy(&held, value, sizeof(T));
    number = static_cast<
        std::conditional_t<std::is_floating_point_v<T>, double,
                           std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>(
        held);
  });
  return number;
}

bool write_number(ValueKind kind, void* value, Number number) noexcept {
  bool fits = false;
  with_type(kind, [&]<class T>(T /*zero*/) {
    if (const std::optional<T> exact =
            std::visit([](auto from) { return exactly<T>(from); }, number)) {
      std::memcpy(value, &*exact, sizeof(T));
      fits = true;
    }
  });
  return fits;
}

std::string number_text(ValueKind kind, const void* value) {
  std::string text;
  with_type(kind, [&]<class T>(T held) {
    std::memcpy(&held, value, sizeof(T));
    if constexpr (std::is_same_v<T, bool>) {
      text = held ? "true" : "false";
    } else {
      std::array<char, 32> letters{};
      text.assign(letters.data(),
                  std::to_chars(letters.data(), letters.data() + letters.size(), held).ptr);
    }
  });
  return text;
}

} // namespace muster::detail
