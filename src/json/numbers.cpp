#include "json/numbers.hpp"

#include "schema/schema_builder.hpp"
#include "snapshot/image.hpp"
#include "snapshot/numbers.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

namespace muster::detail {
namespace {

template <class T> using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T> std::errc parse_all(std::string_view text, T& number, auto... form) noexcept {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, form...);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

template <class T> void append_float(std::string& out, ValueKind kind, const void* value) {
  BitsOf<T> bits = 0;
  std::memcpy(&bits, value, sizeof(T));
  const T number = std::bit_cast<T>(bits);
  if (std::isinf(number)) {
    out += number < 0 ? "\"-Infinity\"" : "\"Infinity\"";
  } else if (bits == std::bit_cast<BitsOf<T>>(std::numeric_limits<T>::quiet_NaN())) {
    out += "\"NaN\"";
  } else if (std::isnan(number)) {
    std::array<char, 16> hex{};
    out.append("\"NaN:").append(
        hex.data(), std::to_chars(hex.data(), hex.data() + hex.size(), bits, 16).ptr) += '"';
  } else {
    // Other tools read "-0" as the integer, and lose the sign.
    out += number == 0 && bits != 0 ? "-0.0" : number_text(kind, value);
  }
}

/// A number as an integer times a power of ten.
struct Decimal {
  std::string digits; ///< With the sign.
  std::int64_t exponent = 0;
};

std::errc parse_decimal(std::string_view text, Decimal& decimal) {
  const std::size_t mark = text.find_first_of("eE");
  decimal.digits = text.substr(0, mark);
  std::int32_t written = 0;
  if (mark != std::string_view::npos) {
    const std::string_view power = text.substr(mark + 1);
    if (const std::errc error = parse_all(power.substr(power.starts_with('+') ? 1 : 0), written);
        error != std::errc()) {
      return error;
    }
  }
  decimal.exponent = written;
  if (const std::size_t point = decimal.digits.find('.'); point != std::string::npos) {
    decimal.digits.erase(point, 1);
    decimal.exponent -= static_cast<std::int64_t>(decimal.digits.size() - point);
  }
  const std::string_view magnitude =
      std::string_view(decimal.digits).substr(text.starts_with('-') ? 1 : 0);
  return magnitude.empty() || magnitude.find_first_not_of("0123456789") != std::string_view::npos
             ? std::errc::invalid_argument
             : std::errc();
}

// Not every standard library has from_chars for floats. With no decimal point, strtod does not
// depend on the locale.
template <class T> std::errc parse_finite(std::string_view text, T& number) {
  Decimal decimal;
  if (const std::errc error = parse_decimal(text, decimal); error != std::errc()) {
    return error;
  }
  const std::string plain = decimal.digits + 'e' + std::to_string(decimal.exponent);
  if constexpr (std::same_as<T, float>) {
    number = std::strtof(plain.c_str(), nullptr);
  } else {
    number = std::strtod(plain.c_str(), nullptr);
  }
  const bool vanished = number == 0 && decimal.digits.find_first_not_of("-0") != std::string::npos;
  return std::isinf(number) || vanished ? std::errc::result_out_of_range : std::errc();
}

template <class T> std::errc parse_float(std::string_view text, void* value) {
  using Limits = std::numeric_limits<T>;
  T number = Limits::quiet_NaN();
  std::errc error{};
  if (text == "Infinity" || text == "-Infinity") {
    number = text.starts_with('-') ? -Limits::infinity() : Limits::infinity();
  } else if (!text.starts_with("NaN:") && text != "NaN") {
    error = parse_finite(text, number);
  }
  auto bits = std::bit_cast<BitsOf<T>>(number);
  if (text.starts_with("NaN:")) {
    error = parse_all(text.substr(4), bits, 16);
    error = std::isnan(std::bit_cast<T>(bits)) ? error : std::errc::invalid_argument;
  }
  std::memcpy(value, &bits, sizeof(T));
  return error;
}

// By the digits, as a double would round those of a long number.
std::errc parse_integer(std::string_view text, ValueKind kind, void* value) {
  Decimal decimal;
  if (const std::errc error = parse_decimal(text, decimal); error != std::errc()) {
    return error;
  }
  std::string& digits = decimal.digits;
  std::int64_t exponent = decimal.exponent;
  for (; exponent < 0 && digits.size() > 1 && digits.back() == '0' && digits != "-0"; ++exponent) {
    digits.pop_back();
  }
  const bool negative = digits.starts_with('-');
  if (exponent < 0 && digits != (negative ? "-0" : "0")) {
    return std::errc::invalid_argument;
  }
  digits.append(static_cast<std::size_t>(std::clamp<std::int64_t>(exponent, 0, 21)), '0');
  Number number = negative ? Number(std::int64_t{0}) : Number(std::uint64_t{0});
  const std::errc error = negative ? parse_all(digits, std::get<std::int64_t>(number))
                                   : parse_all(digits, std::get<std::uint64_t>(number));
  return error != std::errc() || write_number(kind, value, number) ? error
                                                                   : std::errc::result_out_of_range;
}

} // namespace

void append_number(std::string& out, ValueKind kind, const void* value) {
  if (is_float(kind)) {
    kind == ValueKind::float32 ? append_float<float>(out, kind, value)
                               : append_float<double>(out, kind, value);
  } else {
    out += number_text(kind, value);
  }
}

void parse_number(std::string_view text, ValueKind kind, void* value) {
  std::errc error{};
  if (is_float(kind)) {
    error = kind == ValueKind::float32 ? parse_float<float>(text, value)
                                       : parse_float<double>(text, value);
  } else {
    error = parse_integer(text, kind, value);
  }
  if (error == std::errc::result_out_of_range) {
    reject(std::string(text) + " is out of range for " + std::string(name_of(kind)));
  }
  if (error != std::errc()) {
    reject(in_quotes(text) + (is_float(kind) ? " is not a number" : " is not a whole number"));
  }
}

} // namespace muster::detail
