#include "systems/sorting.hpp"

#include <string>
#include <tuple>

namespace muster::detail {
namespace {

using Index = std::uint32_t;

class RuleGraph {
public:
  RuleGraph(std::span<System* const> systems, Ordering ordering, const Call& call,
            std::pmr::memory_resource& memory)
      : systems_(systems), ordering_(ordering), call_(call), memory_(memory), members_(&memory),
        later_(systems.size(), &memory), reach_(&memory), words_(words_for(count())) {
    for_all_ties([&](Index system, Tie tie, const Group& group) {
      if (tie == Tie::member) {
        members_[group].push_back(system);
      }
    });
  }

  Sorted sort() {
    add_edges(false);
    if (ordering_ == Ordering::data_flow) {
      find_reach();
      add_edges(true);
    }
    Sorted sorted(memory_);
    const Vector<Index> order = find_order();
    Vector<Index> places(count(), &memory_);
    for (const Index system : order) {
      places[system] = static_cast<Index>(sorted.systems.size());
      sorted.systems.push_back(systems_[system]);
    }
    sorted.levels.resize(count());
    for (const Index system : order) {
      for (const Edge& edge : later_[system]) {
        Index& level = sorted.levels[places[edge.to]];
        level = std::max(level, sorted.levels[places[system]] + 1);
        if (edge.group->kind != Group::Kind::sources) {
          sorted.demands.push_back({places[system], places[edge.to]});
        }
      }
    }
    std::ranges::sort(sorted.demands, {}, [](const Sorted::Demand& demand) {
      return std::pair(demand.second, demand.first);
    });
    return sorted;
  }

private:
  struct Edge {
    Index to;
    Tie tie;
    const Group* group;
  };

  [[nodiscard]] Index count() const noexcept { return static_cast<Index>(systems_.size()); }

  template <class Visit> void for_all_ties(Visit visit) const {
    for (Index system = 0; system < count(); ++system) {
      for_each_tie(*systems_[system], ordering_,
                   [&](Tie tie, const Group& group) { visit(system, tie, group); });
    }
  }

  void add_edges(bool of_data_flow) {
    for_all_ties([&](Index system, Tie tie, const Group& group) {
      if (tie == Tie::member || (group.kind == Group::Kind::sources) != of_data_flow) {
        return;
      }
      const auto found = members_.find(group);
      if (found == members_.end()) {
        return;
      }
      for (const Index other : found->second) {
        const bool overruled = of_data_flow && test_bit(&reach_[system * words_], other);
        if (overruled || (other == system && group.kind != Group::Kind::system)) {
          continue;
        }
        const auto [from, to] =
            tie == Tie::after ? std::pair(other, system) : std::pair(system, other);
        later_[from].push_back({to, tie, &found->first});
      }
    });
  }

  // Which systems `after` and `before` put behind each, directly or not.
  void find_reach() {
    reach_.resize(count() * words_);
    const Vector<Index> order = find_order();
    for (std::size_t at = order.size(); at-- > 0;) {
      Word* row = &reach_[order[at] * words_];
      for (const Edge& edge : later_[order[at]]) {
        row[edge.to / word_bits] |= bit_of(edge.to);
        for (std::size_t word = 0; word < words_; ++word) {
          row[word] |= reach_[(edge.to * words_) + word];
        }
      }
    }
  }

  // Of the systems whose rules are met, always the first by `order` and then by registration.
  [[nodiscard]] Vector<Index> find_order() const {
    Vector<Index> unmet(count(), &memory_);
    for (const Vector<Edge>& edges : later_) {
      for (const Edge& edge : edges) {
        ++unmet[edge.to];
      }
    }
    const auto runs_later = [&](Index left, Index right) {
      const Placement& a = systems_[left]->placement;
      const Placement& b = systems_[right]->placement;
      return std::tie(a.order, a.serial) > std::tie(b.order, b.serial);
    };
    Vector<Index> ready(&memory_);
    const auto offer = [&](Index system) {
      if (unmet[system] == 0) {
        ready.push_back(system);
        std::ranges::push_heap(ready, runs_later);
      }
    };
    for (Index system = 0; system < count(); ++system) {
      offer(system);
    }
    Vector<Index> order(&memory_);
    while (!ready.empty()) {
      std::ranges::pop_heap(ready, runs_later);
      order.push_back(ready.back());
      ready.pop_back();
      for (const Edge& edge : later_[order.back()]) {
        --unmet[edge.to];
        offer(edge.to);
      }
    }
    if (order.size() < count()) {
      fail_cycle(unmet);
    }
    return order;
  }

  // Each system that is left waits for another that is left, so going backwards ends in a cycle.
  [[noreturn]] void fail_cycle(const Vector<Index>& unmet) const {
    Vector<std::pair<Index, const Edge*>> cause(count(), &memory_);
    Index start = 0;
    for (Index system = 0; system < count(); ++system) {
      if (unmet[system] != 0) {
        start = system;
        for (const Edge& edge : later_[system]) {
          cause[edge.to] = {system, &edge};
        }
      }
    }
    for (Index step = 0; step < count(); ++step) {
      start = cause[start].first;
    }
    std::string chain;
    Index system = start;
    do {
      chain.insert(0, describe(cause[system].first, *cause[system].second) + "; ");
      system = cause[system].first;
    } while (system != start);
    fail(Errc::cycle, call_,
         "no order fits these systems: " + chain + "say with after or before which runs first");
  }

  [[nodiscard]] std::string describe(Index from, const Edge& edge) const {
    const auto quoted = [&](Index system) {
      return '"' + std::string(systems_[system]->placement.name) + '"';
    };
    const Group& group = *edge.group;
    const std::string type(group.type != nullptr ? group.type->name : "");
    if (group.kind == Group::Kind::sources) {
      return quoted(from) + " writes " + type + ", which " + quoted(edge.to) + " reads";
    }
    const std::string rule = edge.tie == Tie::after
                                 ? quoted(edge.to) + " runs after " + quoted(from)
                                 : quoted(from) + " runs before " + quoted(edge.to);
    if (group.kind == Group::Kind::system) {
      return rule;
    }
    return rule + (group.kind == Group::Kind::writers ? ", a writer of " : ", a reader of ") + type;
  }

  std::span<System* const> systems_;
  Ordering ordering_;
  const Call& call_;
  std::pmr::memory_resource& memory_;
  ByGroup<Vector<Index>> members_;
  Vector<Vector<Edge>> later_;
  Vector<Word> reach_;
  std::size_t words_;
};

} // namespace

Sorted sort_stage(std::span<System* const> systems, Ordering ordering, const Call& call,
                  std::pmr::memory_resource& memory) {
  return RuleGraph(systems, ordering, call, memory).sort();
}

} // namespace muster::detail
