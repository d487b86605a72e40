#include "json/text.hpp"

#include "snapshot/image.hpp"

#include <charconv>

namespace muster::detail {
namespace {

struct Letter {
  char32_t code;
  std::size_t length; ///< Zero if the bytes are not UTF-8.

  [[nodiscard]] bool is_control() const noexcept {
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
  }
};

constexpr bool is_surrogate(char32_t code) noexcept { return code >= 0xd800 && code < 0xe000; }
constexpr std::array<char32_t, 5> least_code_of_length{0, 0, 0x80, 0x800, 0x10000};

Letter first_letter(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return {lead, 1};
  }
  if (length == 1 || length > 4 || length > text.size()) {
    return {lead, 0};
  }
  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(next) & 0xc0U) != 0x80) {
      return {lead, 0};
    }
    code = (code << 6) | (static_cast<unsigned char>(next) & 0x3fU);
  }
  const bool valid =
      code >= least_code_of_length[length] && code <= 0x10ffff && !is_surrogate(code);
  return {code, valid ? length : 0};
}

void append_letter(std::string& out, char32_t code) {
  std::size_t length = 4;
  while (code < least_code_of_length[length]) {
    --length;
  }
  out += static_cast<char>((length > 1 ? 0xff00U >> length : 0) | (code >> (6 * (length - 1))));
  while (--length > 0) {
    out += static_cast<char>(0x80U | ((code >> (6 * (length - 1))) & 0x3fU));
  }
}

void append_hex(std::string& out, const char* prefix, char32_t byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  out.append(prefix).append({digits[(byte >> 4) & 15U], digits[byte & 15U]});
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](std::size_t at) -> char32_t {
    if (at + 2 > bytes.size()) {
      reject("the UTF-16 text is cut short");
    }
    return (char32_t{static_cast<unsigned char>(bytes[at + (big_endian ? 0 : 1)])} << 8) |
           static_cast<unsigned char>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit_at(at);
    if (is_surrogate(code)) {
      const char32_t second = unit_at(at += 2);
      if (code >= 0xdc00 || !is_surrogate(second) || second < 0xdc00) {
        reject("the UTF-16 text has half of a surrogate pair at byte " + std::to_string(at - 2));
      }
      code = 0x10000 + ((code - 0xd800) << 10) + (second - 0xdc00);
    }
    append_letter(text, code);
  }
  return text;
}

} // namespace

bool is_utf8(std::string_view text) noexcept {
  while (!text.empty() && first_letter(text).length != 0) {
    text.remove_prefix(first_letter(text).length);
  }
  return text.empty();
}

void append_string(std::string& out, std::string_view text) {
  out += '"';
  for (Letter letter{}; !text.empty(); text.remove_prefix(letter.length)) {
    letter = first_letter(text);
    if (letter.length == 0) {
      reject("JSON cannot hold a name that is not UTF-8");
    }
    if (letter.code == '\n') {
      out += "\\n";
    } else if (letter.is_control()) {
      append_hex(out, "\\u00", letter.code);
    } else {
      out.append(letter.code == '"' || letter.code == '\\' ? "\\" : "")
          .append(text.substr(0, letter.length));
    }
  }
  out += '"';
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const Letter letter = first_letter(text);
    const bool plain = letter.length != 0 && !letter.is_control();
    plain ? void(out += text.substr(0, letter.length))
          : append_hex(out, "\\x", static_cast<unsigned char>(text.front()));
    text.remove_prefix(plain ? letter.length : 1);
  }
  return out;
}

std::string to_utf8(std::string_view bytes) {
  // JSON starts with an ASCII letter, so without a mark UTF-16 shows as a zero byte.
  const bool big = bytes.size() >= 2 && (bytes.starts_with("\xfe\xff") || bytes[0] == 0);
  const bool little = bytes.size() >= 2 && (bytes.starts_with("\xff\xfe") || bytes[1] == 0);
  std::string text = big || little ? from_utf16(bytes, big) : std::string(bytes);
  text.erase(0, text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  return text;
}

std::string handle_text(Entity entity) {
  return std::to_string(entity.index()) + 'v' + std::to_string(entity.generation());
}

std::optional<Entity> parse_handle(std::string_view text) noexcept {
  const auto part = [](std::string_view digits) -> std::optional<std::uint64_t> {
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number)
                                                                        : std::nullopt;
  };
  const std::size_t split = text.find('v');
  const auto index = part(text.substr(0, split));
  const auto generation =
      split != std::string_view::npos ? part(text.substr(split + 1)) : std::nullopt;
  return index && generation ? std::optional(Entity::from_bits(*index | (*generation << 32)))
                             : std::nullopt;
}

} // namespace muster::detail
