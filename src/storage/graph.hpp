#pragma once

#include "base/memory.hpp"

#include <muster/base/entity.hpp>

#include <array>
#include <cstdint>

namespace muster::detail {

/// Edges between entities. Each is in a list at both of its ends, in the order of their making, so
/// adding and removing one takes constant time however wide the lists are.
class Graph {
public:
  using Index = std::uint32_t; ///< Of an edge. Zero is none.
  /// The end of an edge, and the list that the entity at that end has it in.
  enum Side : std::uint8_t { from, to };

  struct Edge {
    std::array<Entity, 2> ends;
    std::array<Index, 2> next;
    std::array<Index, 2> previous;
    Index next_in_bucket;
    std::uint32_t label;
    void* data;
  };
  struct List {
    Index first = 0;
    Index last = 0;
    std::uint32_t size = 0;
  };

  /// With `hashed`, find() takes constant time where an entity has many edges.
  Graph(std::pmr::memory_resource& memory, bool hashed)
      : edges_(&memory), pages_(&memory), buckets_(&memory), hashed_(hashed) {}

  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  /// Changes with each edge.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }
  [[nodiscard]] const Edge& operator[](Index edge) const noexcept { return edges_[edge]; }

  /// By slot: the handle's generation is not looked at.
  [[nodiscard]] List list(Entity entity, Side side) const noexcept {
    const std::size_t page = entity.index() / page_size;
    return page < pages_.size() && !pages_[page].empty()
               ? pages_[page][entity.index() % page_size][side]
               : List{};
  }
  /// The target of the first edge from a live entity, or null.
  [[nodiscard]] Entity first_target(Entity entity) const noexcept {
    const Index edge = list(entity, from).first;
    return edge != 0 ? edges_[edge].ends[to] : Entity{};
  }
  [[nodiscard]] Index find(Entity source, Entity target) const noexcept;

  /// Calls `visit(const Edge&)`, which must not change the graph.
  template <class Visit> void for_each(Entity entity, Side side, Visit visit) const {
    for (Index edge = list(entity, side).first; edge != 0; edge = edges_[edge].next[side]) {
      visit(edges_[edge]);
    }
  }
  template <class Visit> void for_each(Visit visit) const {
    for (const Edge& edge : edges_) {
      if (edge.ends[from]) {
        visit(edge);
      }
    }
  }

  /// Makes room, so that adding an edge each way between the two cannot fail.
  void reserve(Entity source, Entity target);
  void add(Entity source, Entity target, void* data, std::uint32_t label = 0) noexcept;
  void remove(Index edge) noexcept;
  /// For a graph that takes the place of another.
  void succeed(const Graph& other) noexcept { version_ += other.version_ + 1; }
  /// Gives spare memory back. The edges get new numbers.
  void trim();

private:
  using Node = std::array<List, 2>;
  static constexpr std::size_t page_size = 256;

  List& list_at(const Edge& edge, Side side) noexcept {
    const std::uint32_t slot = edge.ends[side].index();
    return pages_[slot / page_size][slot % page_size][side];
  }
  [[nodiscard]] std::size_t bucket_of(Entity source, Entity target) const noexcept;
  void fill_buckets() noexcept;

  Vector<Edge> edges_;
  Vector<Vector<Node>> pages_;
  Vector<Index> buckets_;
  Index first_free_ = 0;
  std::size_t size_ = 0;
  std::uint64_t version_ = 0;
  bool hashed_;
};

} // namespace muster::detail
