#pragma once

#include "query/match.hpp"

#include <muster/base/box.hpp>
#include <muster/base/type_map.hpp>
#include <muster/query/terms.hpp>

#include <unordered_map>

namespace muster::detail {

/// Lists the chunks of a match with the columns of the data terms side by side, so that a loop
/// chases no pointers from one chunk to the next.
class QueryPlan {
public:
  struct DataTerm {
    Component* component;
    bool optional;
    std::size_t prefetch_stride; ///< Zero unless every row has bytes in the column.
  };

  QueryPlan(const Store& store, Match& source, Vector<DataTerm> terms)
      : match(&source), data(std::move(terms)), chunks_(data.get_allocator()),
        columns_(data.get_allocator()), store_(&store) {}

  /// Brings chunks() and columns() up to date. Several threads may ask at once.
  void refresh() {
    if (layout_version_.load(std::memory_order_acquire) != store_->layout_version()) [[unlikely]] {
      list_chunks();
    }
  }
  [[nodiscard]] std::span<const Chunk* const> chunks() const noexcept { return chunks_; }
  [[nodiscard]] const TermColumn* columns() const noexcept { return columns_.data(); }

  void trim() noexcept;

  Match* match;
  Vector<DataTerm> data; ///< In the order of the callback's arguments.

private:
  void list_chunks();

  Vector<const Chunk*> chunks_;
  Vector<TermColumn> columns_;
  const Store* store_;
  std::atomic<std::uint64_t> layout_version_{0};
  SpinLock listing_;
};

/// Resolves each query type once. Plans with equal filters share one Match.
class Plans {
public:
  Plans(std::pmr::memory_resource& memory, Store& store)
      : memory_(memory), store_(store), by_key_(memory), plans_(&memory), matches_(&memory) {}

  [[nodiscard]] QueryPlan* find(const QueryKey& key) const noexcept { return by_key_.find(key); }
  QueryPlan& add(const QueryKey& key);

  /// Gives back the lists that are out of date.
  void trim() noexcept;

private:
  Match& match_of(Filter filter);

  std::pmr::memory_resource& memory_;
  Store& store_;
  TypeMap<QueryPlan> by_key_;
  Vector<Box<QueryPlan>> plans_;
  std::pmr::unordered_multimap<std::uint64_t, Box<Match>> matches_; ///< By hash of the filter.
};

} // namespace muster::detail
