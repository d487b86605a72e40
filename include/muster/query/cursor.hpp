#pragma once

#include <muster/base/entity.hpp>
#include <muster/base/mask.hpp>

#include <cstddef>
#include <cstdint>

namespace muster::detail {

/// A query type resolved for one world: its match, and the components of its data terms.
struct QueryPlan;
class Chunk;

/// The column of one data term in the current chunk.
struct TermColumn {
  std::byte* cells;     ///< Null if an optional term has no value here.
  const Word* present;  ///< Null in a table.
  const Word* disabled; ///< Null if no value here counts as disabled.
};

/// Every row in [begin, end), then the rows `end + i` for each bit i of `bits`.
struct Segment {
  std::uint32_t begin;
  std::uint32_t end;
  Word bits;
};

/// Some rows of a chunk. Words outside [first, last) are not written, and count as zero.
struct Selection {
  std::uint32_t first;
  std::uint32_t last;
  Word words[max_chunk_words];
};

/// Steps through the chunks of the archetypes that a query matches.
struct ChunkWalk {
  const QueryPlan* plan = nullptr;
  std::size_t archetype = 0;
  std::size_t chunk = 0;
};

/// Gives the matching rows chunk by chunk, in the form that row loops want. The members are plain
/// arrays, so that a debug build calls nothing to read them.
struct Cursor {
  explicit Cursor(const QueryPlan* plan) noexcept : walk{plan} {}

  /// Moves to the next chunk that has a match, and fills a column for each data term.
  bool next(TermColumn* columns);

  ChunkWalk walk;
  const Entity* entities = nullptr;
  std::uint32_t segment_count = 0;
  Segment segments[max_chunk_words];
};

/// Gives the matching rows as runs that are contiguous, and alike in their optional terms.
class RunCursor {
public:
  explicit RunCursor(const QueryPlan* plan) noexcept : walk_{plan} {}

  bool next(TermColumn* columns);

  const Entity* entities = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

private:
  bool next_run_in_chunk(const TermColumn* columns) noexcept;

  ChunkWalk walk_;
  bool in_chunk_ = false;
  Selection rows_;
};

std::size_t count_matches(const QueryPlan& plan);

} // namespace muster::detail
