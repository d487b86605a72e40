#pragma once

#include "storage/store.hpp"

#include <span>

namespace muster::detail {

/// Reads a chunk's worth of a mask that has a bit for each row of a table, from row `first` on.
inline void read_mask(std::span<const Word> mask, std::size_t first, std::uint32_t rows,
                      Word* out) noexcept {
  const auto word_at = [&](std::size_t at) { return at < mask.size() ? mask[at] : 0; };
  const std::size_t shift = first % word_bits;
  if (mask.empty()) {
    std::fill_n(out, words_for(rows), 0);
    return;
  }
  for (std::size_t at = 0, word = first / word_bits; at < words_for(rows); ++at, ++word) {
    out[at] =
        (word_at(word) >> shift) | (shift != 0 ? word_at(word + 1) << (word_bits - shift) : 0);
  }
  out[0] &= low_bits(rows);
}

/// What a caller knows to be the same in the world and in its Contents, which spares comparing and
/// copying it. `first_row` is the number of a chunk's first row within its archetype.
class KnownSame {
public:
  /// Whether the chunk has the same entities in the same rows.
  [[nodiscard]] virtual bool rows(const Chunk& chunk, std::size_t first_row) const noexcept = 0;
  /// Whether the new handles lead to this chunk for those rows.
  [[nodiscard]] virtual bool places(const Chunk& chunk, std::size_t first_row) const noexcept = 0;
  /// For a chunk with the same rows: whether the column was not written.
  [[nodiscard]] virtual bool values(const Column& column) const noexcept = 0;
  /// Whether no handle has come or gone.
  [[nodiscard]] virtual bool handles(const EntityIndex& index) const noexcept = 0;

protected:
  ~KnownSame() = default;
};

/// All that a load or rollback wants a world's storage to hold, apart from what is transient.
struct Contents {
  struct Values {
    Component* component;
    std::span<const Word> held;
    std::span<const Word> disabled;
    /// Gives a row's value. Plain ones that are not sparse lie side by side, and need not be
    /// aligned.
    const std::byte* (*at)(const void* source, std::size_t row) noexcept;
    const void* source;
  };
  /// The rows of one archetype, numbered through all its chunks, holes included.
  struct Table {
    Archetype* archetype;
    std::span<const Entity> entities;
    std::span<const Word> live;
    std::span<const Word> disabled;
    std::span<const Values> columns; ///< Sorted by component id.
  };
  struct Links {
    Component* type;
    const Graph* graph;
    std::uint64_t same_at; ///< The version at which the world's graph equalled it, or zero.
  };

  std::span<const Table> tables;
  std::span<const Links> links; ///< The links of a type that is not listed stay.
  const EntityIndex::Copy* handles;
  std::span<const Entity> destroy_later;
  /// Null for a load, which runs hooks and moves the values. A rollback copies them.
  const KnownSame* known_same;
  /// Says whether a value that is replaced counts as unchanged.
  bool (*equal)(const Schema& schema, const void* one, const void* other);
};

} // namespace muster::detail
