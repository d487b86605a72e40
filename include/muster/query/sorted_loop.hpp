#pragma once

#include <muster/query/row_loop.hpp>

#include <cstddef>
#include <memory_resource>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace muster::detail {

/// Sorts `items` with `spare` as working space. Unlike std::stable_sort it takes no memory from
/// the heap, and stays in bounds when `less` is no strict order, as with NaN keys.
template <class Items, class Less> void merge_sort(Items& items, Items& spare, Less less) {
  const std::size_t count = items.size();
  for (std::size_t width = 1; width < count; width *= 2) {
    for (std::size_t start = 0; start < count; start += 2 * width) {
      const std::size_t middle = count - start < width ? count : start + width;
      const std::size_t end = count - middle < width ? count : middle + width;
      std::size_t left = start;
      std::size_t right = middle;
      for (std::size_t out = start; out < end; ++out) {
        const bool from_right = left == middle || (right < end && less(items[right], items[left]));
        spare[out] = items[from_right ? right++ : left++];
      }
    }
    items.swap(spare);
  }
}

template <class... Ds, class KeyOf, class F>
void run_sorted(TypeList<Ds...> /*terms*/, QueryPlan& plan, std::pmr::memory_resource& scratch,
                KeyOf& key_of, F& f) {
  using Loop = RowLoopFor<TypeList<Ds...>>;
  struct Item {
    decltype(Loop::call_at(key_of, nullptr, nullptr, 0)) key;
    const Entity* entities;
    const TermColumn* columns;
    std::size_t row;
  };

  std::pmr::vector<Item> items(&scratch);
  items.reserve(count_matches(plan));
  for (RunCursor run(plan); run.next();) {
    for (std::size_t row = run.begin; row < run.end; ++row) {
      items.push_back(
          {Loop::call_at(key_of, run.entities, run.columns, row), run.entities, run.columns, row});
    }
  }

  std::pmr::vector<const Item*> order(items.size(), &scratch);
  std::pmr::vector<const Item*> spare(items.size(), &scratch);
  for (std::size_t at = 0; at < items.size(); ++at) {
    order[at] = &items[at];
  }
  merge_sort(order, spare, [](const Item* a, const Item* b) { return a->key < b->key; });

  for (const Item* item : order) {
    Loop::call_at(f, item->entities, item->columns, item->row);
  }
}

} // namespace muster::detail
