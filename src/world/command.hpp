#pragma once

#include "query/match.hpp"
#include "storage/store.hpp"

#include <muster/world/edits.hpp>

namespace muster::detail {

/// The name of the public call, for error messages.
const char* name_of(Edit edit) noexcept;

/// One structural call, whether it is made at once or queued.
struct Command {
  Edit edit{};
  /// More of the same call follows, and hooks wait for it.
  bool continued = false;
  /// `values` are the queue's, and end with the command.
  bool owns_values = false;
  bool must_exist = false; ///< A set that may only overwrite.
  Entity entity{};
  Component* component = nullptr; ///< Null where the whole entity is meant.
  const Value* values = nullptr;
  const Bundle* bundle = nullptr; ///< For spawn.
  Match* match = nullptr;         ///< For a batch edit, in place of `entity`.
  Entity other{};                 ///< The original of a copy, or the target of a link.

  [[nodiscard]] bool makes_entity() const noexcept {
    return edit == Edit::spawn || edit == Edit::clone || edit == Edit::instantiate;
  }
  /// Whether it applies to an entity that is there.
  [[nodiscard]] bool reaches(Location location) const noexcept {
    return location.alive() ||
           (location.remnant() && edit == Edit::remove && component->info.retained);
  }
};

} // namespace muster::detail
