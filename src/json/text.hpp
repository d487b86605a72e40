#pragma once

#include <muster/base/entity.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace muster::detail {

[[nodiscard]] bool is_utf8(std::string_view text) noexcept;
/// Appends UTF-8 text as a JSON string. Only quotes, backslashes and controls are escaped.
void append_string(std::string& out, std::string_view text);
/// For a terminal: controls, and bytes that are not UTF-8, become \xNN.
std::string printable(std::string_view text);
/// From UTF-8 or UTF-16, with or without a byte-order mark. Error: bad_data.
std::string to_utf8(std::string_view bytes);

/// As in "3v1".
std::string handle_text(Entity entity);
std::optional<Entity> parse_handle(std::string_view text) noexcept;

} // namespace muster::detail
