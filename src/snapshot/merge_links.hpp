#pragma once

#include "snapshot/image.hpp"

namespace muster::detail {

/// Brings the links of one type into a world when some entities are loaded into their own slots.
///
/// A link that the world still has, parked or not, keeps its place at the end outside the save. The
/// lists of the loaded entities take the order of the save.
class LinkMerger {
public:
  /// `links` is null if the save has none of the type. `loaded` is sorted.
  LinkMerger(Host& host, Component& type, const Image::Links* links,
             std::span<const Entity> loaded);

  /// Error: cycle, if the links would close one.
  void check() const;
  /// Ends the links from the loaded entities that the save does not list.
  void drop_unlisted();
  /// Makes the listed links, and brings back the parked ones that lead to `returned`, which is
  /// sorted. The loaded entities must have rows.
  void make(std::span<const Entity> returned);

private:
  [[nodiscard]] bool is_loaded(Entity entity) const noexcept {
    return std::ranges::binary_search(loaded_, entity);
  }
  [[nodiscard]] bool can_make(Graph::Ends ends) const noexcept;
  void add_unlisted(std::span<const Entity> returned);
  void order_lists();
  void order_all_if_contradicted();

  Host& host_;
  Component& type_;
  const Graph& graph_;
  const LinkTraits& traits_;
  const Image::Links* links_;
  std::span<const Entity> loaded_;
  std::span<const Graph::Ends> listed_;
  std::vector<Graph::Index> edges_; ///< The links at the loaded entities, in the order they want.
};

} // namespace muster::detail
