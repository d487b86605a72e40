#pragma once

#include <muster/edits/world_ref.hpp>
#include <muster/schema/field_types.hpp>

namespace muster {

namespace detail {
struct Handles;
}

/// A world's table of interned strings. Any thread may use it, and any system may take it.
class Interner {
public:
  Interner() = default;

  /// Adds the text, unless the table has it.
  [[nodiscard]] Interned intern(std::string_view text) const;
  /// Valid until compact drops the text. Error: bad_argument, if it has, or never had it.
  [[nodiscard]] std::string_view text(Interned interned) const;

private:
  friend struct detail::Handles;
  explicit Interner(const detail::WorldRef& world) noexcept : world_(world) {}

  detail::WorldRef world_;
};

} // namespace muster
