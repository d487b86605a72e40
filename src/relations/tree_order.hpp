#pragma once

#include "storage/store.hpp"

#include <muster/relations/tree_loop.hpp>

namespace muster::detail {

/// What a TreeWalk goes through: the rows in their usual order, except that ancestors are brought
/// forward. Where parents were spawned before their children, that is one pass through memory.
/// It catches up in bulk, by the versions of the tree and of the archetypes.
class TreeOrder {
public:
  TreeOrder(std::pmr::memory_resource& memory, const QueryPlan& origin,
            std::span<const std::size_t> terms);

  [[nodiscard]] bool is_for(const QueryPlan& origin,
                            std::span<const std::size_t> terms) const noexcept {
    return origin_ == &origin && std::ranges::equal(terms_, terms);
  }
  void bring_up_to_date(QueryPlan& plan);

  Vector<TreeWalk::Run> runs;
  Vector<std::byte*> parents;

private:
  /// Lists all that the order and the parents' cells depend on.
  void describe(const QueryPlan& plan, const Graph* tree, Vector<Word>& facts) const;
  void rebuild(const QueryPlan& plan, const Graph* tree);
  void append(const QueryPlan& plan, Entity entity, Entity parent);

  const QueryPlan* origin_;
  Vector<std::size_t> terms_;
  Vector<Word> facts_;
  Vector<Word> fresh_facts_;
  Vector<Word> matches_; ///< By slot.
  Vector<Word> passed_;
  Vector<std::uint32_t> first_columns_; ///< By chunk.
  Vector<Entity> path_;
  Vector<SplitRow> split_parents_;
};

} // namespace muster::detail
