#pragma once

#include <muster/base/compiler.hpp>
#include <muster/base/limits.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace muster::detail {

using Word = std::uint64_t;

inline constexpr std::uint32_t word_bits = 64;
inline constexpr std::uint32_t max_chunk_words = max_chunk_rows / word_bits;
inline constexpr Word full_word = ~Word{0};

constexpr std::uint32_t words_for(std::uint32_t rows) noexcept {
  return (rows + word_bits - 1) / word_bits;
}
constexpr Word bit_of(std::size_t position) noexcept { return Word{1} << (position % word_bits); }

/// A word with its lowest `count` bits set, for a count of up to 64.
constexpr Word low_bits(std::uint32_t count) noexcept {
  return count >= word_bits ? full_word : bit_of(count) - 1;
}

MUSTER_INLINE constexpr std::uint32_t lowest_bit(Word word) noexcept {
  return static_cast<std::uint32_t>(std::countr_zero(word));
}
constexpr std::uint32_t highest_bit(Word word) noexcept {
  return word_bits - 1 - static_cast<std::uint32_t>(std::countl_zero(word));
}
/// For baseline x86-64, std::popcount is a call. This is inlined, and vectorised in loops.
constexpr std::uint32_t count_bits(Word word) noexcept {
  word -= (word >> 1) & 0x5555'5555'5555'5555U;
  word = (word & 0x3333'3333'3333'3333U) + ((word >> 2) & 0x3333'3333'3333'3333U);
  word = (word + (word >> 4)) & 0x0f0f'0f0f'0f0f'0f0fU;
  return static_cast<std::uint32_t>((word * 0x0101'0101'0101'0101U) >> 56);
}
MUSTER_INLINE constexpr bool test_bit(const Word* words, std::size_t position) noexcept {
  return ((words[position / word_bits] >> (position % word_bits)) & 1U) != 0;
}

/// Calls `visit(word, bits, count)` for each word that a run of rows touches.
template <class Visit>
void for_each_word_of_run(std::uint32_t first, std::uint32_t count, Visit visit) {
  while (count > 0) {
    const std::uint32_t room = word_bits - (first % word_bits);
    const std::uint32_t piece = count < room ? count : room;
    visit(first / word_bits, low_bits(piece) << (first % word_bits), piece);
    first += piece;
    count -= piece;
  }
}

/// One bit for each row of a chunk. The words belong to the chunk or column that holds the mask.
struct Mask {
  Word summary = 0; ///< Bit w is set exactly when words[w] is not zero.
  Word* words = nullptr;

  [[nodiscard]] bool any() const noexcept { return summary != 0; }
  [[nodiscard]] bool test(std::uint32_t row) const noexcept { return test_bit(words, row); }

  void set(std::uint32_t row) noexcept {
    words[row / word_bits] |= bit_of(row);
    summary |= bit_of(row / word_bits);
  }
  void reset(std::uint32_t row) noexcept {
    const std::uint32_t index = row / word_bits;
    const Word word = words[index] & ~bit_of(row);
    words[index] = word;
    if (word == 0) [[unlikely]] {
      summary &= ~bit_of(index);
    }
  }
  void assign(std::uint32_t row, bool on) noexcept { on ? set(row) : reset(row); }

  void store(std::uint32_t index, Word word) noexcept {
    words[index] = word;
    summary = word != 0 ? summary | bit_of(index) : summary & ~bit_of(index);
  }
};

} // namespace muster::detail
