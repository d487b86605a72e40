#include "snapshot/merge_links.hpp"

#include "snapshot/link_order.hpp"
#include "snapshot/validate.hpp"

namespace muster::detail {

LinkMerger::LinkMerger(Host& host, Component& type, const Image::Links* links,
                       std::span<const Entity> loaded)
    : host_(host), type_(type), graph_(*type.links), traits_(type.info.link->traits), links_(links),
      loaded_(loaded), listed_(links != nullptr ? links->ends : std::span<const Graph::Ends>()) {}

// An entity outside the save keeps a single link that it has made since.
bool LinkMerger::can_make(Graph::Ends ends) const noexcept {
  const auto is_willing = [&](Entity entity, Entity other, bool holds_link) {
    const Location location = host_.directory.entities.locate(entity);
    const Graph::Index own =
        holds_link && !traits_.many ? graph_.list(entity, Graph::from).first : 0;
    return is_loaded(entity) || ((location.alive() || location.unloaded()) &&
                                 (own == 0 || graph_[own].ends[Graph::to] == other));
  };
  return is_willing(ends[0], ends[1], true) && is_willing(ends[1], ends[0], traits_.symmetric);
}

void LinkMerger::check() const {
  if (traits_.acyclic) {
    const auto will_live = [&](Entity end) {
      return is_loaded(end) || host_.directory.entities.locate(end).alive();
    };
    std::vector<Graph::Ends> ends;
    std::ranges::copy_if(listed_, std::back_inserter(ends), [&](Graph::Ends both) {
      return can_make(both) && std::ranges::all_of(both, will_live);
    });
    require_acyclic(type_.info.name, std::move(ends), &graph_, loaded_);
  }
}

void LinkMerger::drop_unlisted() {
  if (graph_.empty()) {
    return;
  }
  std::vector<Graph::Ends> sorted(listed_.begin(), listed_.end());
  std::ranges::sort(sorted);
  for (const Entity from : loaded_) {
    graph_.for_each_even_parked(from, Graph::from, [&](Graph::Index edge) {
      const Entity to = graph_[edge].ends[Graph::to];
      if (!std::ranges::binary_search(sorted, Graph::Ends{from, to}) &&
          !(traits_.symmetric && std::ranges::binary_search(sorted, Graph::Ends{to, from}))) {
        host_.engine.links.unlink(type_, from, to);
      }
    });
  }
}

void LinkMerger::make(std::span<const Entity> returned) {
  LinkEdits& edits = host_.engine.links;
  const EntityIndex& entities = host_.directory.entities;
  for (std::size_t at = 0; at < listed_.size(); ++at) {
    const auto [from, to] = listed_[at];
    if (can_make(listed_[at])) {
      const Value value{links_->image_type->value_info().move,
                        const_cast<std::byte*>(links_->values.at(at, *links_->image_type))};
      entities.locate(from).alive() && entities.locate(to).alive()
          ? edits.link(type_, from, to, value, true)
          : edits.link_parked(type_, from, to, value);
      edges_.push_back(graph_.find_even_parked(from, to));
    }
  }
  std::erase(edges_, 0U);
  if (!graph_.empty()) {
    add_unlisted(returned);
    order_lists();
    traits_.many ? order_all_if_contradicted() : void();
  }
}

// Links to a loaded entity that its save does not list follow those that it does.
void LinkMerger::add_unlisted(std::span<const Entity> returned) {
  LinkEdits& edits = host_.engine.links;
  Bits listed;
  std::ranges::for_each(edges_, [&](Graph::Index edge) { listed.set(edge); });
  for (const Entity to : traits_.symmetric ? std::span<const Entity>() : loaded_) {
    std::vector<Entity> sources;
    graph_.for_each_even_parked(to, Graph::to, [&](Graph::Index edge) {
      listed.test(edge) ? void() : sources.push_back(graph_[edge].true_ends()[Graph::from]);
    });
    // No save of the world has the order that they had while the entity was unloaded.
    std::ranges::binary_search(returned, to) ? void(std::ranges::sort(sources)) : void();
    for (const Entity from : sources) {
      if (host_.directory.entities.locate(from).alive() && graph_.find(from, to) == 0) {
        edits.would_close_cycle(type_, from, to) ? edits.unlink(type_, from, to)
                                                 : edits.link(type_, from, to, {}, false);
      }
      const Graph::Index edge = graph_.find_even_parked(from, to);
      edge != 0 ? edges_.push_back(edge) : void();
    }
  }
}

void LinkMerger::order_lists() {
  struct Place {
    Entity entity;
    Graph::Side side;
    std::size_t rank; ///< In the save.
    Graph::Index edge;
  };
  std::vector<Place> places;
  for (const Graph::Index edge : edges_) {
    const auto [from, to] = graph_[edge].true_ends();
    const Graph::Index twin = twin_of(type_, edge);
    is_loaded(from) ? places.push_back({from, Graph::from, places.size(), edge}) : void();
    if (is_loaded(to) && (twin != 0 || !traits_.symmetric)) {
      places.push_back(twin != 0 ? Place{to, Graph::from, places.size(), twin}
                                 : Place{to, Graph::to, places.size(), edge});
    }
  }
  std::ranges::sort(places, {}, [](const Place& place) {
    return std::tuple(place.entity, place.side, place.rank);
  });
  // From the first link that is out of place on, each of a list goes to its end.
  Graph::Index expected = 0;
  bool moving = false;
  for (std::size_t at = 0; at < places.size(); ++at) {
    const auto [entity, side, rank, edge] = places[at];
    if (at == 0 || places[at - 1].entity != entity || places[at - 1].side != side) {
      expected = graph_.list(entity, side).first;
      moving = false;
    }
    moving = moving || edge != expected;
    expected = graph_[edge].next[side];
    moving ? host_.engine.links.move_to_end(type_, edge, side) : void();
  }
}

// A save holds links in one order of making. If links were made anew since this one was, its order
// and that of the lists outside it can rule out every such order. Then the save wins, and its links
// count as the newest at both ends.
void LinkMerger::order_all_if_contradicted() {
  LinkOrder order(host_.directory.entities, type_);
  if (std::ranges::all_of(edges_, [&](Graph::Index edge) {
        return order.add(edge, [](Graph::Index /*any*/) {});
      })) {
    return;
  }
  for (const Graph::Index edge : edges_) {
    host_.engine.links.move_to_end(type_, edge, Graph::from);
    host_.engine.links.move_to_end(type_, edge, Graph::to);
  }
}

} // namespace muster::detail
