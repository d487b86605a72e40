#pragma once

#include "query/match.hpp"

#include <muster/base/box.hpp>
#include <muster/base/type_map.hpp>
#include <muster/query/terms.hpp>

#include <unordered_map>

namespace muster::detail {

struct QueryPlan {
  struct DataTerm {
    Component* component;
    bool optional;
  };

  explicit QueryPlan(std::pmr::memory_resource& memory) : data(&memory) {}

  Match* match = nullptr;
  Vector<DataTerm> data; ///< In the order of the callback's arguments.
};

/// Resolves each query type once. Plans with equal filters share one Match.
class Plans {
public:
  Plans(std::pmr::memory_resource& memory, Store& store)
      : memory_(memory), store_(store), by_key_(memory), plans_(&memory), matches_(&memory) {}

  const QueryPlan& plan(const QueryKey& key) {
    const QueryPlan* known = by_key_.find(key);
    return known != nullptr ? *known : add_plan(key);
  }

private:
  const QueryPlan& add_plan(const QueryKey& key);
  Match& match_of(Filter filter);

  std::pmr::memory_resource& memory_;
  Store& store_;
  TypeMap<QueryPlan> by_key_;
  Vector<Box<QueryPlan>> plans_;
  std::pmr::unordered_multimap<std::uint64_t, Box<Match>> matches_; ///< By hash of the filter.
};

} // namespace muster::detail
