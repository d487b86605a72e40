#pragma once

#include "gpu/resident.hpp"
#include "query/plans.hpp"

#include <vector>

namespace muster::detail {

/// The rows of a launch, in the form that source.hpp gives. They are sent only when they differ.
class Tiles {
public:
  /// Finds the chunks that have a match.
  void select(QueryPlan& plan);
  [[nodiscard]] std::span<const Chunk* const> chunks() const noexcept { return chunks_; }
  /// After the residents have sent those chunks. Returns whether it has queued an upload.
  bool send(ClDevice& device, std::span<Resident* const> residents);

  ClBuffer buffer;
  std::size_t whole = 0; ///< These come first.
  std::size_t masked = 0;

private:
  void make_list(std::span<Resident* const> residents);

  std::vector<const Chunk*> chunks_;
  std::vector<Word>
      rows_; ///< For each chunk, a summary and the words that it names. Then the offsets.
  std::vector<Word> sent_rows_;
  std::vector<Word> list_;
};

} // namespace muster::detail
