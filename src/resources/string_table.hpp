#pragma once

#include "base/memory.hpp"

#include <muster/resources/strings.hpp>
#include <muster/world/options.hpp>

#include <optional>
#include <shared_mutex>
#include <string>
#include <unordered_map>

namespace muster::detail {

struct WorldState;

/// Texts by their hash. As an Interned is that hash, it does not depend on the order of interning,
/// and rebuilding the table rewrites no component.
class StringTable {
public:
  explicit StringTable(std::pmr::memory_resource& memory) : memory_(memory), texts_(&memory_) {}

  static Interned key_of(std::string_view text) noexcept;
  /// Error: limit, if another text has the same hash.
  Interned intern(std::string_view text);
  [[nodiscard]] std::optional<std::string_view> find(Interned interned) const;
  [[nodiscard]] StringMemory measure() const;
  /// Changes with the texts. These two need the world at rest.
  [[nodiscard]] std::uint64_t version() const noexcept { return texts_.size() + (2 * dropped_); }
  template <class Visit> void for_each(Visit visit) const {
    for (const auto& [key, entry] : texts_) {
      visit(std::string_view(entry.text));
    }
  }

  /// Drops the texts that no declared component, link or resource holds. Returns how many.
  std::size_t rebuild(WorldState& state);

private:
  struct Entry {
    std::pmr::string text;
    bool held;
  };

  CountedMemory memory_;
  std::pmr::unordered_map<std::uint64_t, Entry> texts_;
  std::uint64_t dropped_ = 0;
  mutable std::shared_mutex mutex_;
};

} // namespace muster::detail
