#pragma once

#include "snapshot/image.hpp"

#include <muster/world/query_support.hpp>

namespace muster::detail {

/// Which parts of a world are still as an image has them.
class Mirror {
public:
  /// A chunk, when it was last in step with the image.
  struct Piece {
    std::uint64_t birth = 0;
    std::uint64_t version = 0;
    std::size_t first_row = 0;
  };

  [[nodiscard]] bool follows(const WorldState& state) const noexcept { return &*world_ == &state; }
  /// Forgets everything, and turns to another world.
  void follow(WorldState& state);
  void forget() noexcept;
  [[nodiscard]] bool is_following() const noexcept { return handles_.has_value(); }

  /// Whether the chunk has the same entities in the same rows.
  [[nodiscard]] bool has_rows_of(const Chunk& chunk, std::size_t first_row) const noexcept;
  /// Whether the image's slots lead to the chunk's place in the world now.
  [[nodiscard]] bool has_places_of(const Chunk& chunk, std::size_t first_row) const noexcept;
  /// For a chunk whose rows it has: whether the column was not written.
  [[nodiscard]] bool has_values_of(const Column& column) const noexcept;
  [[nodiscard]] bool has_links_of(const Component& type) const noexcept;
  /// Whether no handle has come or gone.
  [[nodiscard]] bool has_handles_of(const EntityIndex& index) const noexcept;

  /// Takes the world to be in step from now on. `places` says that the image's slots are too.
  void catch_up(WorldState& state, bool places);

private:
  WorldRef world_;
  std::vector<Piece> pieces_; ///< By chunk id.
  std::vector<Piece> places_;
  std::vector<CountedRef<Window>> windows_; ///< By component id.
  std::vector<std::uint64_t> link_versions_;
  std::optional<EntityIndex::Version> handles_;
};

} // namespace muster::detail
