#include "snapshot/checkpoint_sync.hpp"

#include "snapshot/capture.hpp"

namespace muster::detail {

namespace {

const CheckpointSync::Piece* piece_of(const std::vector<CheckpointSync::Piece>& pieces,
                                      const Chunk& chunk, std::size_t first_row) noexcept {
  const std::size_t id = chunk.id % Location::remnant_chunk;
  return id < pieces.size() && pieces[id].birth == chunk.birth && pieces[id].first_row == first_row
             ? &pieces[id]
             : nullptr;
}

} // namespace

void CheckpointSync::follow(Host& host) {
  forget();
  cursors_.clear();
  world_ = WorldRef(host.core);
}

void CheckpointSync::forget() noexcept {
  pieces_.clear();
  places_.clear();
  handles_.reset();
}

bool CheckpointSync::rows(const Chunk& chunk, std::size_t first_row) const noexcept {
  const Piece* piece = piece_of(pieces_, chunk, first_row);
  return piece != nullptr && piece->version == chunk.version;
}

bool CheckpointSync::places(const Chunk& chunk, std::size_t first_row) const noexcept {
  return piece_of(places_, chunk, first_row) != nullptr;
}

bool CheckpointSync::values(const Column& column) const noexcept {
  const std::uint32_t id = column.component->id;
  return id < cursors_.size() && cursors_[id].get() != nullptr &&
         !cursors_[id].get()->was_written(column);
}

void CheckpointSync::catch_up(Host& host, bool copied_handles) {
  OnExit undo([this] { forget(); });
  cursors_.resize(host.store.components().size());
  for (const Box<Component>& component : host.store.components()) {
    CountedRef<WriteCursor>& cursor = cursors_[component->id];
    if (cursor.get() == nullptr && is_saved(*component) && !component->info.tag) {
      cursor = {world_, host.feed.open_cursor(*component)};
    }
    // While a reference may be out, the columns that gave one go on counting as written.
    if (cursor.get() != nullptr && !host.directory.is_lent(*component)) {
      cursor.get()->advance();
    }
  }
  for (const Archetype* archetype : host.store.archetypes()) {
    std::size_t first_row = 0;
    for (const Chunk* chunk : archetype->chunks()) {
      const std::size_t id = chunk->id % Location::remnant_chunk;
      pieces_.resize(std::max(pieces_.size(), id + 1));
      pieces_[id] = {chunk->birth, chunk->version, first_row};
      first_row += chunk->capacity;
    }
  }
  if (copied_handles) {
    places_ = pieces_;
  }
  handles_ = host.directory.entities.version();
  host.store.renumber_old_stamps();
  undo.dismiss();
}

} // namespace muster::detail
