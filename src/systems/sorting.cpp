#include "systems/sorting.hpp"

#include <string>
#include <tuple>

namespace muster::detail {
namespace {

using Index = std::uint32_t;

/// The nodes are the systems and then hubs. A hub stands between all writers of a type and its
/// readers, which would otherwise need an edge for each pair.
class RuleGraph {
public:
  RuleGraph(std::span<System* const> systems, Ordering ordering, const Call& call,
            std::pmr::memory_resource& memory)
      : systems_(systems), ordering_(ordering), call_(call), memory_(memory), members_(&memory),
        later_(systems.size(), &memory), words_(words_for(count())) {
    for_all_ties([&](Index system, OrderConstraint constraint, const Group& group) {
      if (constraint == OrderConstraint::member) {
        members_[group].push_back(system);
      }
    });
  }

  Sorted sort() {
    add_demands();
    if (ordering_ == Ordering::data_flow) {
      add_data_flow();
    }
    Sorted sorted(memory_);
    Vector<Index> places(count(), &memory_);
    Vector<Index> levels(later_.size(), &memory_);
    for (const Index node : find_order()) {
      for (const Edge& edge : later_[node]) {
        levels[edge.to] = std::max(levels[edge.to], levels[node] + (is_hub(node) ? 0 : 1));
      }
      if (!is_hub(node)) {
        places[node] = static_cast<Index>(sorted.systems.size());
        sorted.systems.push_back(systems_[node]);
        sorted.levels.push_back(levels[node]);
      }
    }
    for (Index system = 0; system < count(); ++system) {
      for (const Edge& edge : later_[system]) {
        if (edge.group->kind != Group::Kind::sources) {
          sorted.demands.push_back({places[system], places[edge.to]});
        }
      }
    }
    std::ranges::sort(sorted.demands, {}, &Sorted::Demand::second);
    return sorted;
  }

private:
  struct Edge {
    Index to;
    OrderConstraint constraint;
    const Group* group;
  };

  [[nodiscard]] Index count() const noexcept { return static_cast<Index>(systems_.size()); }

  [[nodiscard]] bool is_hub(Index node) const noexcept { return node >= count(); }

  template <class Visit> void for_all_ties(Visit visit) const {
    for (Index system = 0; system < count(); ++system) {
      for_each_constraint(*systems_[system], ordering_,
                          [&](OrderConstraint constraint, const Group& group) {
                            visit(system, constraint, group);
                          });
    }
  }

  void add_demands() {
    for_all_ties([&](Index system, OrderConstraint constraint, const Group& group) {
      if (constraint == OrderConstraint::member || group.kind == Group::Kind::sources) {
        return;
      }
      const auto& [kept, members] = *members_.try_emplace(group).first;
      for (const Index other : members) {
        if (other != system || group.kind == Group::Kind::system) {
          const auto [from, to] = constraint == OrderConstraint::after ? std::pair(other, system)
                                                                       : std::pair(system, other);
          later_[from].push_back({to, constraint, &kept});
        }
      }
    });
  }

  void add_data_flow() {
    const Vector<Word> reach = find_reach();
    ByGroup<Vector<Index>> readers(&memory_);
    for_all_ties([&](Index system, OrderConstraint constraint, const Group& group) {
      if (constraint == OrderConstraint::after && group.kind == Group::Kind::sources) {
        readers[group].push_back(system);
      }
    });
    for_all_ties([&](Index /*system*/, OrderConstraint /*constraint*/, const Group& group) {
      if (const auto entry = readers.extract(group)) {
        const auto& [kept, writers] = *members_.try_emplace(group).first;
        add_flow(kept, writers, entry.mapped(), reach);
      }
    });
  }

  void add_flow(const Group& group, std::span<const Index> writers, std::span<const Index> readers,
                const Vector<Word>& reach) {
    const auto hub = static_cast<Index>(later_.size());
    later_.emplace_back();
    Vector<Word> is_writer(words_, &memory_);
    for (const Index writer : writers) {
      is_writer[writer / word_bits] |= bit_of(writer);
      later_[writer].push_back({hub, OrderConstraint::after, &group});
    }
    for (const Index reader : readers) {
      const Word* behind = &reach[reader * words_];
      Word overruled = 0;
      for (std::size_t word = 0; word < words_; ++word) {
        overruled |= behind[word] & is_writer[word];
      }
      if (overruled == 0) {
        later_[hub].push_back({reader, OrderConstraint::after, &group});
        continue;
      }
      for (const Index writer : writers) {
        if (!test_bit(behind, writer)) {
          later_[writer].push_back({reader, OrderConstraint::after, &group});
        }
      }
    }
  }

  // For each system, a bit for those that `after` and `before` put behind it, directly or not.
  [[nodiscard]] Vector<Word> find_reach() const {
    Vector<Word> reach(count() * words_, &memory_);
    const Vector<Index> order = find_order();
    for (std::size_t at = order.size(); at-- > 0;) {
      Word* row = &reach[order[at] * words_];
      for (const Edge& edge : later_[order[at]]) {
        row[edge.to / word_bits] |= bit_of(edge.to);
        for (std::size_t word = 0; word < words_; ++word) {
          row[word] |= reach[(edge.to * words_) + word];
        }
      }
    }
    return reach;
  }

  // Of the systems whose rules are met, always the first by `order` and then by registration.
  [[nodiscard]] Vector<Index> find_order() const {
    Vector<Index> unmet(later_.size(), &memory_);
    for (const Vector<Edge>& edges : later_) {
      for (const Edge& edge : edges) {
        ++unmet[edge.to];
      }
    }
    const auto runs_later = [&](Index left, Index right) {
      if (is_hub(left) || is_hub(right)) {
        return left < right;
      }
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
    for (Index node = 0; node < later_.size(); ++node) {
      offer(node);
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
    if (order.size() < later_.size()) {
      fail_cycle(unmet);
    }
    return order;
  }

  // Each system that is left waits for another that is left, so going backwards ends in a cycle.
  [[noreturn]] void fail_cycle(const Vector<Index>& unmet) const {
    Vector<std::pair<Index, const Edge*>> cause(later_.size(), &memory_);
    Index start = 0;
    for (Index node = 0; node < later_.size(); ++node) {
      if (unmet[node] != 0) {
        start = is_hub(node) ? start : node;
        for (const Edge& edge : later_[node]) {
          cause[edge.to] = {is_hub(node) ? cause[node].first : node, &edge};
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
    std::string rule = edge.constraint == OrderConstraint::after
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
  std::size_t words_;
};

} // namespace

Sorted sort_stage(std::span<System* const> systems, Ordering ordering, const Call& call,
                  std::pmr::memory_resource& memory) {
  return RuleGraph(systems, ordering, call, memory).sort();
}

} // namespace muster::detail
