#pragma once

#include "snapshot/image.hpp"
#include "snapshot/mirror.hpp"

namespace muster::detail {

/// The part of restoring that concerns chunks and the values in them.
///
/// A plain column that nobody listens to is copied whole. Other values go row by row, so that an
/// entity that survives keeps its stamps, its transient values and the addresses of sparse ones.
class RowRestorer {
public:
  void plan(WorldState& state, Image& image, const Mirror* mirror);
  /// Whether some entity comes, goes or changes rows.
  [[nodiscard]] bool moves_rows() const noexcept { return moves_rows_; }
  /// Those whose presence, components or switches may differ, some more than once.
  void list_affected(std::vector<Entity>& entities) const;

  /// The three steps of the change. The entity index is restored before the second.
  void end_old_values() noexcept;
  void place_rows(bool slots_restored) noexcept;
  void put_new_values() noexcept;
  /// Ends what was staged and not used.
  void clear() noexcept;

private:
  using Words = std::array<Word, max_chunk_words>;

  struct ChunkJob {
    Chunk* chunk;
    const Image::Table* table; ///< Null if no row stays.
    std::size_t first_row;
    std::size_t first_column;
    std::size_t end_column;
    bool same_rows;
    Words live;
    Words stay; ///< Rows that have the same entity before and after.
  };
  struct ColumnJob {
    Column* column;
    const Image::Column* source;
    bool whole;
    Words held;
    Words claimed; ///< Present values whose entity has one afterwards too.
  };
  /// A value that has to be put in a row.
  struct Arrival {
    enum class News : std::uint8_t { none, changed, added };

    Column* column;
    std::uint32_t row;
    News news;
    bool disabled = false;  ///< Of a transient value.
    void* staged = nullptr; ///< Null for a sparse value that is right as it is.
    void* pooled = nullptr;
    const Column* old_column = nullptr; ///< Where a transient value is now.
    std::uint32_t old_row = 0;
    Stamp added = 0;
    Stamp changed = 0;
  };

  void plan_chunk(Chunk& chunk, const Image::Table* table, std::size_t first_row);
  void plan_column(const ChunkJob& job, Column& column);
  void plan_arrivals(const ChunkJob& job, ColumnJob& column);
  void plan_arrival(const ChunkJob& job, const ColumnJob& column, std::uint32_t row);
  [[nodiscard]] std::unordered_map<Entity, Row> list_new_rows() const;
  void plan_transient(ColumnJob& column, std::uint32_t row, Row to);
  void plan_transients();
  void claim(const Column& column, std::uint32_t row) noexcept;
  void* stage(const ComponentInfo& info);
  void end_old_values(const ChunkJob& job, const ColumnJob& column) noexcept;
  void copy_whole(const ChunkJob& job, const ColumnJob& column) noexcept;
  void put(Arrival& arrival) noexcept;
  [[nodiscard]] std::span<ColumnJob> columns_of(const ChunkJob& job) noexcept {
    return std::span(columns_).subspan(job.first_column, job.end_column - job.first_column);
  }

  WorldState* state_ = nullptr;
  const Mirror* mirror_ = nullptr;
  std::vector<ChunkJob> chunks_;
  std::vector<ColumnJob> columns_;
  std::vector<std::uint32_t> job_by_chunk_;
  std::vector<const Image::Table*> table_by_archetype_;
  std::vector<Arrival> arrivals_;
  Arena staging_{*std::pmr::new_delete_resource()};
  bool moves_rows_ = false;
};

} // namespace muster::detail
