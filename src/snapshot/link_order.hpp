#pragma once

#include "snapshot/image.hpp"

namespace muster::detail {

/// Finds an order of making for links that gives every entity's lists: each link comes after those
/// that stand before it at either of its ends. The lists of an unloaded entity do not count, as its
/// own save has their order.
class LinkOrder {
public:
  LinkOrder(const EntityIndex& entities, const Component& type)
      : entities_(entities), type_(type) {}

  /// Calls `emit(Graph::Index)` for the link and those before it, each once in all. Returns false
  /// if the lists contradict each other, which only a load that is under way can bring about.
  template <class Emit> bool add(Graph::Index last, Emit emit) {
    for (enter(last); !path_.empty();) {
      const Graph::Index edge = path_.back();
      const std::array<Graph::Index, 2> before = links_before(edge);
      const auto waits = std::ranges::find_if(
          before, [&](Graph::Index other) { return other != 0 && !done_.test(other); });
      if (waits != before.end()) {
        if (!enter(*waits)) {
          return false;
        }
        continue;
      }
      path_.pop_back();
      done_.set(edge);
      done_.set(twin_of(type_, edge));
      emit(edge);
    }
    return true;
  }

private:
  bool enter(Graph::Index edge) {
    if (entered_.test(edge)) {
      return false;
    }
    entered_.set(edge);
    entered_.set(twin_of(type_, edge));
    path_.push_back(edge);
    return true;
  }

  [[nodiscard]] std::array<Graph::Index, 2> links_before(Graph::Index edge) const noexcept {
    const Graph& graph = *type_.links;
    const Graph::Index twin = twin_of(type_, edge);
    std::array before{graph[edge].previous[Graph::from],
                      type_.info.link->traits.symmetric
                          ? graph[twin != 0 ? twin : edge].previous[Graph::from]
                          : graph[edge].previous[Graph::to]};
    if (graph[edge].parked()) {
      before[entities_.locate(graph[edge].ends[Graph::to]).unloaded() ? 1 : 0] = 0;
    }
    return before;
  }

  const EntityIndex& entities_;
  const Component& type_;
  Bits entered_;
  Bits done_;
  std::vector<Graph::Index> path_;
};

} // namespace muster::detail
