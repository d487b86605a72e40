#include "gpu/tiles.hpp"

#include "gpu/source.hpp"

namespace muster::detail {

void Tiles::select(QueryPlan& plan) {
  plan.refresh();
  chunks_.clear();
  rows_.clear();
  for (std::size_t at = 0; at < plan.chunks().size(); ++at) {
    const Chunk& chunk = *plan.chunks()[at];
    if (chunk.size != 0 && plan.takes_whole(chunk) && chunk.packed()) {
      chunks_.push_back(&chunk);
      rows_.insert(rows_.end(), {0, chunk.size}); // With no summary, a count stands for the words.
      continue;
    }
    Selection rows;
    plan.select(at, rows);
    if (count_rows(rows) != 0) {
      chunks_.push_back(&chunk);
      rows_.push_back(rows.summary);
      for_each_word(rows.summary, [&](std::size_t word) { rows_.push_back(rows.words[word]); });
    }
  }
}

void Tiles::make_list(std::span<Resident* const> residents) {
  constexpr std::size_t tile_words = tile_rows / word_bits;
  std::vector<Word> partial;
  list_.clear();
  const Word* next = rows_.data();
  for (const Chunk* chunk : chunks_) {
    std::array<Word, max_chunk_words> words{};
    if (const Word summary = *next++; summary != 0) {
      for_each_word(summary, [&](std::size_t word) { words[word] = *next++; });
    } else {
      for_each_word_of_run(0, static_cast<std::uint32_t>(*next++),
                           [&](std::uint32_t word, Word bits, auto) { words[word] = bits; });
    }
    for (std::size_t first = 0; first < chunk->capacity; first += tile_rows) {
      const std::span<const Word> mask = std::span(words).subspan(first / word_bits, tile_words);
      if (std::ranges::count(mask, Word{0}) == std::ssize(mask)) {
        continue;
      }
      std::vector<Word>& list =
          std::ranges::count(mask, full_word) == std::ssize(mask) ? list_ : partial;
      list.insert(list.end(), {first, std::max(chunk->capacity, least_span)});
      list.insert(list.end(), mask.begin(), mask.end());
      std::ranges::transform(residents, std::back_inserter(list),
                             [&](const Resident* resident) { return resident->offset_of(*chunk); });
    }
  }
  whole = list_.size() / (tile_heading + residents.size());
  masked = partial.size() / (tile_heading + residents.size());
  list_.insert(list_.end(), partial.begin(), partial.end());
}

bool Tiles::send(ClDevice& device, std::span<Resident* const> residents) {
  for (const Chunk* chunk : chunks_) {
    rows_.push_back(chunk->birth);
    std::ranges::transform(residents, std::back_inserter(rows_),
                           [&](const Resident* resident) { return resident->offset_of(*chunk); });
  }
  if (rows_ == sent_rows_) {
    return false;
  }
  sent_rows_.clear();
  make_list(residents);
  const std::size_t size = list_.size() * sizeof(Word);
  if (size > buffer.size() || size < buffer.size() / 4) {
    buffer = {};
    buffer = ClBuffer(device, size + (size / 2));
  }
  buffer.upload(0, list_.data(), size);
  sent_rows_ = rows_;
  return true;
}

} // namespace muster::detail
