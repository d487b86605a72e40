#include "query/plans.hpp"

#include <algorithm>
#include <utility>

namespace muster::detail {
namespace {

void make_canonical(Filter::Components& components) {
  std::ranges::sort(components, {}, &Component::id);
  components.erase(std::unique(components.begin(), components.end()), components.end());
}

void make_canonical(Filter& filter) {
  make_canonical(filter.required);
  make_canonical(filter.excluded);
  for (Filter::Components& choices : filter.choices) {
    make_canonical(choices);
  }
  std::ranges::sort(filter.choices, [](const auto& left, const auto& right) {
    return std::ranges::lexicographical_compare(left, right, {}, &Component::id, &Component::id);
  });
  filter.choices.erase(std::unique(filter.choices.begin(), filter.choices.end()),
                       filter.choices.end());
}

} // namespace

const QueryPlan& Plans::add_plan(const QueryKey& key) {
  auto plan = Box<QueryPlan>::make(memory_, memory_);
  Filter filter(memory_);
  for (const TermKey& term : key.terms) {
    Component* component = term.type != nullptr ? &store_.component(*term.type) : nullptr;
    switch (term.role) {
    case Role::data:
      plan->data.push_back({component, false});
      filter.required.push_back(component);
      break;
    case Role::optional:
      plan->data.push_back({component, true});
      break;
    case Role::with:
      filter.required.push_back(component);
      break;
    case Role::without:
      filter.excluded.push_back(component);
      break;
    case Role::any_of:
      filter.choices.emplace_back();
      break;
    case Role::choice:
      filter.choices.back().push_back(component);
      break;
    case Role::include_disabled:
      filter.include_disabled = true;
      break;
    }
  }
  make_canonical(filter);
  plan->match = &match_of(std::move(filter));
  by_key_.reserve_one();
  QueryPlan& kept = *plans_.emplace_back(std::move(plan));
  by_key_.insert(key, kept);
  return kept;
}

Match& Plans::match_of(Filter filter) {
  std::uint64_t hash = filter.required.size();
  filter.for_each_component(
      [&](const Component& component) { hash = mix_hash(hash, component.id + std::uint64_t{1}); });
  for (auto [known, end] = matches_.equal_range(hash); known != end; ++known) {
    if (known->second->filter() == filter) {
      return *known->second;
    }
  }
  return *matches_.emplace(hash, Box<Match>::make(memory_, store_, std::move(filter)))->second;
}

} // namespace muster::detail
