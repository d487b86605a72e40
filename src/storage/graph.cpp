#include "storage/graph.hpp"

#include "base/fail.hpp"

#include <muster/base/type_id.hpp>

#include <bit>
#include <utility>

namespace muster::detail {

std::size_t Graph::bucket_of(Entity source, Entity target) const noexcept {
  return static_cast<std::size_t>(mix_hash(mix_hash(1, source.index()), target.index())) &
         (buckets_.size() - 1);
}

Graph::Index Graph::find(Entity source, Entity target) const noexcept {
  const bool by_hash = !buckets_.empty();
  Index edge = by_hash ? buckets_[bucket_of(source, target)] : list(source, from).first;
  while (edge != 0 && edges_[edge].ends != std::array{source, target}) {
    edge = by_hash ? edges_[edge].next_in_bucket : edges_[edge].next[from];
  }
  return edge;
}

void Graph::fill_buckets() noexcept {
  for (Index edge = 1; edge < edges_.size(); ++edge) {
    if (Edge& entry = edges_[edge]; entry.ends[from]) {
      entry.next_in_bucket =
          std::exchange(buckets_[bucket_of(entry.ends[from], entry.ends[to])], edge);
    }
  }
}

void Graph::reserve(Entity source, Entity target) {
  constexpr std::size_t most_edges = 4'000'000'000;
  if (size_ >= most_edges) {
    fail_limit({"link"}, most_edges, "links of one type");
  }
  if (edges_.capacity() < size_ + 3) {
    reserve_more(edges_, 3);
  }
  for (const Entity end : {source, target}) {
    const std::size_t page = end.index() / page_size;
    if (page >= pages_.size()) {
      pages_.resize(page + 1);
    }
    pages_[page].resize(page_size);
  }
  if (hashed_ && buckets_.size() < size_ + 2) {
    buckets_ = Vector<Index>(std::bit_ceil(2 * (size_ + 2)), buckets_.get_allocator());
    fill_buckets();
  }
}

void Graph::add(Entity source, Entity target, void* data, std::uint32_t label) noexcept {
  Index index = first_free_;
  if (index != 0) {
    first_free_ = edges_[index].next_in_bucket;
  } else {
    edges_.resize(std::max<std::size_t>(edges_.size(), 1) + 1);
    index = static_cast<Index>(edges_.size() - 1);
  }
  Edge& edge = edges_[index] = {{source, target}, {}, {}, 0, label, data};
  for (const Side side : {from, to}) {
    List& joined = list_at(edge, side);
    edge.previous[side] = std::exchange(joined.last, index);
    (edge.previous[side] != 0 ? edges_[edge.previous[side]].next[side] : joined.first) = index;
    ++joined.size;
  }
  if (hashed_) {
    edge.next_in_bucket = std::exchange(buckets_[bucket_of(source, target)], index);
  }
  ++size_;
  ++version_;
}

void Graph::remove(Index edge) noexcept {
  Edge& gone = edges_[edge];
  for (const Side side : {from, to}) {
    List& left = list_at(gone, side);
    (gone.previous[side] != 0 ? edges_[gone.previous[side]].next[side] : left.first) =
        gone.next[side];
    (gone.next[side] != 0 ? edges_[gone.next[side]].previous[side] : left.last) =
        gone.previous[side];
    --left.size;
  }
  if (hashed_) {
    Index* link = &buckets_[bucket_of(gone.ends[from], gone.ends[to])];
    while (*link != edge) {
      link = &edges_[*link].next_in_bucket;
    }
    *link = gone.next_in_bucket;
  }
  gone.ends = {};
  gone.next_in_bucket = std::exchange(first_free_, edge);
  --size_;
  ++version_;
}

void Graph::trim() {
  const auto is_idle = [](const Node& node) { return node[from].size + node[to].size == 0; };
  for (Vector<Node>& page : pages_) {
    if (std::ranges::all_of(page, is_idle)) {
      page.clear();
      release_if_empty(page);
    }
  }
  if (2 * (size_ + 3) > edges_.capacity()) {
    return;
  }
  Vector<Index> numbers(edges_.size(), buckets_.get_allocator());
  Vector<Index> buckets(hashed_ ? std::bit_ceil(size_ + 2) : 0, buckets_.get_allocator());
  Vector<Edge> kept(1, edges_.get_allocator());
  kept.reserve(size_ + 1);
  for (Index edge = 1; edge < edges_.size(); ++edge) {
    if (edges_[edge].ends[from]) {
      numbers[edge] = static_cast<Index>(kept.size());
      kept.push_back(edges_[edge]);
    }
  }
  for (Index edge = 1; edge < kept.size(); ++edge) {
    for (const Side side : {from, to}) {
      List& holder = list_at(kept[edge], side);
      Index& previous = kept[edge].previous[side];
      Index& next = kept[edge].next[side];
      previous = numbers[previous];
      next = numbers[next];
      holder.first = previous == 0 ? edge : holder.first;
      holder.last = next == 0 ? edge : holder.last;
    }
  }
  edges_.swap(kept);
  buckets_.swap(buckets);
  first_free_ = 0;
  if (hashed_) {
    fill_buckets();
  }
}

} // namespace muster::detail
