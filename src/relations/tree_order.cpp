#include "relations/tree_order.hpp"

#include "query/plans.hpp"
#include "relations/trees.hpp"

namespace muster::detail {

TreeOrder::TreeOrder(std::pmr::memory_resource& memory, const QueryPlan& origin,
                     std::span<const std::size_t> terms)
    : runs(&memory), parents(&memory), origin_(&origin),
      terms_(terms.begin(), terms.end(), &memory), facts_(&memory), fresh_facts_(&memory),
      matches_(&memory), passed_(&memory), first_columns_(&memory), path_(&memory),
      split_parents_(&memory) {}

void TreeOrder::describe(const QueryPlan& plan, const Graph* tree, Vector<Word>& facts) const {
  const Store& store = plan.store();
  facts.assign(
      {store.layout_version(), tree != nullptr ? tree->version() : 0, plan.chunks().size()});
  const auto add_mask = [&](Word summary, const Word* words) {
    facts.push_back(summary);
    for_each_word(summary, [&](std::size_t word) { facts.push_back(words[word]); });
  };
  Selection rows;
  for (std::size_t at = 0; at < plan.chunks().size(); ++at) {
    const Chunk& chunk = *plan.chunks()[at];
    facts.insert(facts.end(), {chunk.id, chunk.archetype->version, Word{plan.takes_whole(chunk)}});
    if (!plan.takes_whole(chunk)) {
      plan.select(at, rows);
      add_mask(rows.summary, rows.words);
    }
  }
  for (const std::size_t term : terms_) {
    plan.data[term].component->columns.for_each([&](const Column& column) {
      facts.push_back(store.chunk(column.chunk).archetype->version);
      add_mask(column.present.summary, column.present.words);
      add_mask(column.disabled.summary, column.disabled.words);
    });
  }
}

void TreeOrder::bring_up_to_date(QueryPlan& plan) {
  plan.refresh();
  plan.fetch_columns();
  for (const std::size_t term : terms_) {
    // A parent need not be in a listed chunk.
    if (const ColumnTable& all = plan.data[term].component->columns; all.remote() != nullptr) {
      all.for_each(&fetch_remote);
    }
  }
  const Graph* tree = find_tree(plan.store().directory());
  describe(plan, tree, fresh_facts_);
  if (fresh_facts_ != facts_) {
    facts_.clear();
    rebuild(plan, tree);
    facts_ = fresh_facts_;
  }
}

void TreeOrder::append(const QueryPlan& plan, Entity entity, Entity parent) {
  const Row row = plan.store().row_of(entity);
  if (runs.empty() || runs.back().entities != row.chunk->entities || runs.back().end != row.index) {
    const auto index = static_cast<std::uint16_t>(row.index);
    runs.push_back({row.chunk->entities, first_columns_[row.chunk->id % Location::remnant_chunk],
                    index, index});
  }
  ++runs.back().end;
  const Location above = plan.store().entities().locate(parent);
  for (const std::size_t term : terms_) {
    const Column* column = plan.data[term].component->columns.find(above.chunk());
    const bool offered =
        column != nullptr &&
        (plan.match->offered(*column, above.row() / word_bits) & bit_of(above.row())) != 0;
    if (offered && column->component->info.split != nullptr) {
      parents.push_back(reinterpret_cast<std::byte*>(
          &split_parents_.emplace_back(column->split_row(above.row()))));
    } else {
      parents.push_back(offered ? column->cell(above.row()) : nullptr);
    }
  }
}

void TreeOrder::rebuild(const QueryPlan& plan, const Graph* tree) {
  const std::size_t words = (plan.store().entities().slot_count() / word_bits) + 1;
  runs.clear();
  parents.clear();
  const auto splits = std::ranges::count_if(
      terms_, [&](std::size_t term) { return plan.data[term].component->info.split != nullptr; });
  split_parents_.clear();
  split_parents_.reserve(splits != 0 ? static_cast<std::size_t>(splits) * plan.match->count()
                                     : 0); // They must not move.
  matches_.assign(words, 0);
  passed_.assign(words, 0);
  for (std::size_t at = 0; at < plan.chunks().size(); ++at) {
    const std::size_t id = plan.chunks()[at]->id % Location::remnant_chunk;
    first_columns_.resize(std::max(first_columns_.size(), id + 1));
    first_columns_[id] = static_cast<std::uint32_t>(at * plan.data.size());
  }
  plan.for_each_entity(
      [&](Entity entity) { matches_[entity.index() / word_bits] |= bit_of(entity.index()); });
  plan.for_each_entity([&](Entity entity) {
    path_.clear();
    for (; entity && !test_bit(passed_.data(), entity.index());
         entity = tree != nullptr ? tree->first_target(entity) : Entity{}) {
      passed_[entity.index() / word_bits] |= bit_of(entity.index());
      path_.push_back(entity);
    }
    for (Entity parent = entity; !path_.empty(); parent = path_.back(), path_.pop_back()) {
      if (test_bit(matches_.data(), path_.back().index())) {
        append(plan, path_.back(), parent);
      }
    }
  });
}

} // namespace muster::detail
