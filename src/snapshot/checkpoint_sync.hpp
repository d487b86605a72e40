#pragma once

#include "snapshot/image.hpp"

#include <muster/edits/counted_ref.hpp>

namespace muster::detail {

/// Knows which chunks, columns and handles of a world are still as a checkpoint has them. It
/// follows the feed in bulk, by write cursors and versions.
class CheckpointSync final : public KnownSame {
public:
  /// A chunk, when it was last in step with the checkpoint.
  struct Piece {
    std::uint64_t birth = 0;
    std::uint64_t version = 0;
    std::size_t first_row = 0;
  };

  [[nodiscard]] bool follows(const Host& host) const noexcept { return &*world_ == &host.core; }
  /// Forgets everything, and turns to another world.
  void follow(Host& host);
  void forget() noexcept;
  [[nodiscard]] bool is_in_step() const noexcept { return handles_.has_value(); }

  [[nodiscard]] bool rows(const Chunk& chunk, std::size_t first_row) const noexcept override;
  [[nodiscard]] bool places(const Chunk& chunk, std::size_t first_row) const noexcept override;
  [[nodiscard]] bool values(const Column& column) const noexcept override;
  [[nodiscard]] bool handles(const EntityIndex& index) const noexcept override {
    return handles_ == index.version();
  }

  /// Takes the world to be in step from now on. `copied_handles` says that the checkpoint's handles
  /// lead to the chunks that the world has now.
  void catch_up(Host& host, bool copied_handles);

private:
  WorldRef world_;
  std::vector<Piece> pieces_; ///< By chunk id.
  std::vector<Piece> places_;
  std::vector<CountedRef<WriteCursor>> cursors_; ///< By component id.
  std::optional<EntityIndex::Version> handles_;
};

} // namespace muster::detail
