#pragma once

#include <muster/query/cursor.hpp>

namespace muster::detail {

/// Calls `visit(number)` for each word that a summary names, in order.
template <class Visit> MUSTER_INLINE void for_each_word(Word summary, Visit visit) {
  if ((summary & (summary + 1)) == 0) {
    // The usual case, as a counted loop that the compiler can vectorise.
    const std::size_t count = lowest_bit(~summary);
    for (std::size_t word = 0; word < count; ++word) {
      visit(word);
    }
    return;
  }
  for (; summary != 0; summary &= summary - 1) {
    visit(std::size_t{lowest_bit(summary)});
  }
}

/// Calls `visit(row)` for each bit of one word.
template <class Visit> void for_each_row(std::size_t word, Word bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) {
    visit(static_cast<std::uint32_t>(word * word_bits) + lowest_bit(bits));
  }
}

template <class Visit> void for_each_row(const Selection& rows, Visit visit) {
  for_each_word(rows.summary,
                [&](std::size_t word) { for_each_row(word, rows.words[word], visit); });
}

inline std::uint32_t count_rows(const Selection& rows) noexcept {
  std::uint32_t total = 0;
  for_each_word(rows.summary, [&](std::size_t word) { total += count_bits(rows.words[word]); });
  return total;
}

} // namespace muster::detail
