#pragma once

#include "base/memory.hpp"

#include <muster/resources/strings.hpp>

#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <unordered_map>

namespace muster::detail {

/// Texts by their hash. As an Interned is that hash, it does not depend on the order of interning,
/// and rebuilding the table rewrites no component.
class StringTable {
public:
  explicit StringTable(std::pmr::memory_resource& memory)
      : memory_(memory), texts_(&memory_), in_order_(&memory) {}

  static Interned key_of(std::string_view text) noexcept;
  /// Error: limit, if another text has the same hash.
  Interned intern(std::string_view text);
  [[nodiscard]] std::optional<std::string_view> find(Interned interned) const;
  /// How many texts there are, and the bytes that they take.
  [[nodiscard]] std::pair<std::size_t, std::size_t> measure() const;

  // The rest needs the world at rest.

  /// The texts. Between two rebuilds, new ones are only ever appended.
  [[nodiscard]] std::span<const std::string_view> in_order() const noexcept { return in_order_; }
  /// Counts the rebuilds that dropped a text.
  [[nodiscard]] std::uint64_t rebuilds() const noexcept { return rebuilds_; }

  void mark_held(Interned interned) noexcept;
  /// Drops the texts that were not marked since the last time. Returns how many.
  std::size_t rebuild();

private:
  struct Entry {
    std::pmr::string text;
    bool held;
  };

  CountedMemory memory_;
  std::pmr::unordered_map<std::uint64_t, Entry> texts_;
  Vector<std::string_view> in_order_;
  std::uint64_t rebuilds_ = 0;
  mutable std::shared_mutex mutex_;
};

} // namespace muster::detail
