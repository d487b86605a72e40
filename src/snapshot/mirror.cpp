#include "snapshot/mirror.hpp"

#include "snapshot/capture.hpp"

namespace muster::detail {

namespace {

const Mirror::Piece* piece_of(const std::vector<Mirror::Piece>& pieces, const Chunk& chunk,
                              std::size_t first_row) noexcept {
  const std::size_t id = chunk.id % Location::remnant_chunk;
  return id < pieces.size() && pieces[id].birth == chunk.birth && pieces[id].first_row == first_row
             ? &pieces[id]
             : nullptr;
}

} // namespace

void Mirror::follow(WorldState& state) {
  forget();
  windows_.clear();
  world_ = WorldRef(state);
}

void Mirror::forget() noexcept {
  pieces_.clear();
  places_.clear();
  link_versions_.clear();
  handles_.reset();
}

bool Mirror::has_rows_of(const Chunk& chunk, std::size_t first_row) const noexcept {
  const Piece* piece = piece_of(pieces_, chunk, first_row);
  return piece != nullptr && piece->version == chunk.version;
}

bool Mirror::has_places_of(const Chunk& chunk, std::size_t first_row) const noexcept {
  return piece_of(places_, chunk, first_row) != nullptr;
}

bool Mirror::has_values_of(const Column& column) const noexcept {
  const std::uint32_t id = column.component->id;
  return id < windows_.size() && windows_[id].get() != nullptr &&
         !windows_[id].get()->was_touched(*column.stamps);
}

bool Mirror::has_links_of(const Component& type) const noexcept {
  return type.info.link->data->tag && type.id < link_versions_.size() &&
         link_versions_[type.id] == type.links->version() + 1;
}

bool Mirror::has_handles_of(const EntityIndex& index) const noexcept {
  return handles_ == index.version();
}

void Mirror::catch_up(WorldState& state, bool places) {
  OnExit undo([this] { forget(); });
  windows_.resize(state.store.components().size());
  link_versions_.resize(windows_.size());
  for (const Box<Component>& component : state.store.components()) {
    CountedRef<Window>& window = windows_[component->id];
    if (component->links) {
      link_versions_[component->id] = component->links->version() + 1;
    } else if (window.get() == nullptr && is_saved(*component) && !component->info.tag) {
      const TermKey term{Role::changed, component->key};
      window = {world_, state.watches.open_window({{}, {&term, 1}}, Window::Mode::mirror)};
    }
    // While a reference may be out, the columns that gave one go on counting as written.
    if (window.get() != nullptr && !state.directory.is_lent(*component)) {
      window.get()->advance();
    }
  }
  for (const Archetype* archetype : state.store.archetypes()) {
    std::size_t first_row = 0;
    for (const Chunk* chunk : archetype->chunks()) {
      const std::size_t id = chunk->id % Location::remnant_chunk;
      pieces_.resize(std::max(pieces_.size(), id + 1));
      pieces_[id] = {chunk->birth, chunk->version, first_row};
      first_row += chunk->capacity;
    }
  }
  if (places) {
    places_ = pieces_;
  }
  handles_ = state.directory.entities.version();
  state.watches.wind_clocks();
  undo.dismiss();
}

} // namespace muster::detail
