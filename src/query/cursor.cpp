#include <muster/query/cursor.hpp>

#include "query/plans.hpp"

#include <muster/query/row_loop.hpp>

namespace muster::detail {

const bool use_wide_loops = processor_runs_wide_loops();

namespace {

// The next chunk with a live row.
MUSTER_INLINE const Chunk* next_chunk(ChunkWalk& walk) {
  const std::span<Archetype* const> archetypes = walk.plan->match->archetypes();
  for (; walk.archetype < archetypes.size(); ++walk.archetype, walk.chunk = 0) {
    const std::span<Chunk* const> chunks = archetypes[walk.archetype]->chunks();
    while (walk.chunk < chunks.size()) {
      const Chunk* chunk = chunks[walk.chunk++];
      if (chunk->size != 0) {
        return chunk;
      }
    }
  }
  return nullptr;
}

MUSTER_INLINE void bind_columns(const QueryPlan& plan, const Chunk& chunk,
                                TermColumn* columns) noexcept {
  for (const QueryPlan::DataTerm& term : plan.data) {
    const ColumnTable::Entry& entry = term.component->columns.guess(chunk.id);
    TermColumn& bound = *columns++;
    if (entry.chunk == chunk.id && !chunk.may_have_disabled) [[likely]] {
      bound = {entry.cells, entry.present, nullptr};
    } else if (const Column* column = term.component->columns.find(chunk.id)) {
      const bool hides = column->disabled.any() && !plan.match->filter().include_disabled;
      bound = {column->cells, column->present.words, hides ? column->disabled.words : nullptr};
    } else {
      bound = {};
    }
  }
}

// Full words join into one range, and so does the filled start of the word after them.
std::uint32_t cut_into_segments(const Selection& rows, Segment* segments) noexcept {
  Segment* out = segments;
  for (std::uint32_t word = rows.first, last = rows.last; word < last; ++word) {
    const std::uint32_t begin = word * word_bits;
    while (word < last && rows.words[word] == full_word) {
      ++word;
    }
    const std::uint32_t end = word * word_bits;
    const Word bits = word < last ? rows.words[word] : 0;
    *out = {begin, end, bits};
    if ((bits & (bits + 1)) == 0 && bits > 0xff) [[unlikely]] {
      *out = {begin, end + lowest_bit(~bits), 0};
    }
    out += bits != 0 || begin != end ? 1 : 0;
  }
  return static_cast<std::uint32_t>(out - segments);
}

MUSTER_NOINLINE std::uint32_t select_segments(const Match& match, const Chunk& chunk,
                                              Segment* segments) noexcept {
  Selection rows;
  return match.select(chunk, rows) ? cut_into_segments(rows, segments) : 0;
}

Word visible_rows(const TermColumn& column, std::uint32_t word) noexcept {
  if (column.cells == nullptr) {
    return 0;
  }
  return (column.present != nullptr ? column.present[word] : full_word) &
         (column.disabled != nullptr ? ~column.disabled[word] : full_word);
}

} // namespace

bool Cursor::next(TermColumn* columns) {
  const Match& match = *walk.plan->match;
  while (const Chunk* chunk = next_chunk(walk)) {
    if (match.takes_whole(*chunk) && chunk->packed()) [[likely]] {
      segments[0] = {0, chunk->size, 0};
      segment_count = 1;
    } else if (segment_count = select_segments(match, *chunk, segments); segment_count == 0) {
      continue;
    }
    entities = chunk->entities;
    bind_columns(*walk.plan, *chunk, columns);
    return true;
  }
  return false;
}

bool RunCursor::next(TermColumn* columns) {
  while (!in_chunk_ || !next_run_in_chunk(columns)) {
    const Chunk* chunk = next_chunk(walk_);
    if (chunk == nullptr) {
      return false;
    }
    in_chunk_ = walk_.plan->match->select(*chunk, rows_);
    if (in_chunk_) {
      entities = chunk->entities;
      end = rows_.first * word_bits;
      bind_columns(*walk_.plan, *chunk, columns);
    }
  }
  return true;
}

bool RunCursor::next_run_in_chunk(const TermColumn* columns) noexcept {
  std::uint32_t word = end / word_bits;
  Word ahead = ~low_bits(end % word_bits);
  while (word < rows_.last && (rows_.words[word] & ahead) == 0) {
    ++word;
    ahead = full_word;
  }
  if (word == rows_.last) {
    return false;
  }
  begin = (word * word_bits) + lowest_bit(rows_.words[word] & ahead);

  const std::span<const QueryPlan::DataTerm> terms = walk_.plan->data;
  if (std::ranges::any_of(terms, [](const auto& term) { return term.component->is_sparse(); })) {
    end = begin + 1;
    return true;
  }
  for (ahead = ~low_bits(begin % word_bits); word < rows_.last; ++word, ahead = full_word) {
    Word unlike = ~rows_.words[word];
    for (std::size_t at = 0; at < terms.size(); ++at) {
      if (terms[at].optional) {
        const bool at_begin = (visible_rows(columns[at], begin / word_bits) & bit_of(begin)) != 0;
        unlike |= visible_rows(columns[at], word) ^ (at_begin ? full_word : 0);
      }
    }
    if ((unlike & ahead) != 0) {
      end = (word * word_bits) + lowest_bit(unlike & ahead);
      return true;
    }
  }
  end = word * word_bits;
  return true;
}

std::size_t count_matches(const QueryPlan& plan) { return plan.match->count(); }

} // namespace muster::detail
