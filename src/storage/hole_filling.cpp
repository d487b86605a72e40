#include "storage/hole_filling.hpp"

#include "storage/cells.hpp"

#include <array>
#include <cstring>

namespace muster::detail {
namespace {

struct Move {
  std::uint16_t from;
  std::uint16_t to;
};

std::uint32_t count_moves(const Chunk& open, const Chunk& last) noexcept {
  if (&open != &last) {
    return std::min(open.capacity - open.size, last.size);
  }
  std::uint32_t holes = 0;
  for (std::uint32_t word = open.first_free() / word_bits; word * word_bits < open.size; ++word) {
    holes += count_bits(~open.live.words[word] & low_bits(open.size - (word * word_bits)));
  }
  return holes;
}

void vacate_highest(Chunk& chunk, std::span<Move> moves) noexcept {
  for (auto move = moves.begin(); move != moves.end();) {
    const std::uint32_t word = highest_bit(chunk.live.summary);
    const auto first = move;
    Word left = chunk.live.words[word];
    for (; left != 0 && move != moves.end(); ++move) {
      move->from = static_cast<std::uint16_t>((word * word_bits) + highest_bit(left));
      left ^= bit_of(highest_bit(left));
    }
    chunk.archetype->vacate(chunk, word, chunk.live.words[word] ^ left,
                            static_cast<std::uint32_t>(move - first));
  }
}

void occupy_lowest(Chunk& chunk, std::span<Move> moves) noexcept {
  for (auto move = moves.begin(); move != moves.end();) {
    const std::uint32_t word = chunk.first_free() / word_bits;
    const auto first = move;
    Word left = ~chunk.live.words[word];
    for (; left != 0 && move != moves.end(); ++move, left &= left - 1) {
      move->to = static_cast<std::uint16_t>((word * word_bits) + lowest_bit(left));
    }
    chunk.archetype->occupy(chunk, word, ~chunk.live.words[word] ^ left,
                            static_cast<std::uint32_t>(move - first));
  }
}

void move_cells(const Column& from, const Column& to, std::span<const Move> moves) noexcept {
  const std::byte* const source = from.current_cells();
  std::byte* const target = to.current_cells();
  for (std::size_t at = 0, size = from.stride; at < moves.size() && size != 0; ++at) {
    copy_bytes(target + (moves[at].to * size), source + (moves[at].from * size), size);
  }
  for (std::size_t at = 0; at < moves.size() && from.component->tracked; ++at) {
    if (from.holds(moves[at].from)) {
      to.stamps->copy_row(moves[at].to, *from.stamps, moves[at].from);
    }
  }
}

void move_presence(Mask& from, Mask& to, std::span<const Move> moves) noexcept {
  for (const Move move : moves) {
    const Word held = from.test(move.from) ? 1 : 0;
    to.words[move.to / word_bits] |= held << (move.to % word_bits);
    to.summary |= held << (move.to / word_bits);
    from.reset(move.from);
  }
}

} // namespace

void fill_holes(Store& store, Chunk& open, Chunk& last) {
  for (const Column* column : last.masked) {
    if (column->present.any()) {
      open.masked_column(*column->component);
    }
  }
  std::array<Move, max_chunk_rows> room;
  const std::span<Move> moves = std::span(room).first(count_moves(open, last));
  vacate_highest(last, moves);
  occupy_lowest(open, moves);

  for (const Move move : moves) {
    const Entity entity = open.entities[move.to] = last.entities[move.from];
    store.entities().place(entity, open.id, move.to);
  }
  for (std::size_t at = 0; at < last.table.size(); ++at) {
    move_cells(last.table[at], open.table[at], moves);
  }
  for (Column* from : last.masked) {
    if (from->present.any()) {
      Column& to = *from->component->columns.find(open.id);
      move_cells(*from, to, moves);
      move_presence(from->present, to.present, moves);
    }
  }
}

} // namespace muster::detail
