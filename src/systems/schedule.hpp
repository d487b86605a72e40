#pragma once

#include "systems/sorting.hpp"

#include <atomic>
#include <span>

namespace muster::detail {

/// Which systems of one stage wait for which. Two that conflict run in the sorted order and no
/// others can tell whether they overlap, so every way to run it gives the same world.
class Schedule {
public:
  struct Link {
    std::uint32_t to;
    const TypeId* cause; ///< Null for `after` or `before`.
  };
  struct Node {
    System* system = nullptr;
    std::span<const Link> links;
    std::uint32_t waits = 0;
    std::atomic<std::uint32_t> waits_left{0};
    std::atomic<bool> skipped{false}; ///< A system that it waits for has failed.
    FirstError error;
  };
  /// The systems between two barriers, or a barrier by itself.
  struct Phase {
    std::uint32_t begin;
    std::uint32_t end;
    bool overlaps;
  };

  Schedule(std::pmr::memory_resource& memory, const Sorted& sorted);

  [[nodiscard]] std::span<const Node> nodes() const noexcept { return nodes_; }
  [[nodiscard]] std::span<const Phase> phases() const noexcept { return phases_; }

  /// After an error, it finishes the phase, without the systems that wait for a failed one.
  void run(SystemHost& world, FirstError& error) noexcept;

private:
  struct Pair {
    std::uint32_t from;
    Link link;
  };

  void find_phases();
  [[nodiscard]] Vector<Pair> find_pairs(const Sorted& sorted) const;
  static void sort_and_merge(Vector<Pair>& pairs);
  void run_serially(Phase phase, FirstError& error) noexcept;
  void run_overlapping(SystemHost& world, Phase phase, FirstError& error) noexcept;
  void run_all(SystemHost& world, std::span<const std::uint32_t> ready);
  void run_from(SystemHost& world, std::uint32_t first) noexcept;
  void skip_followers(const Node& node) noexcept;

  Vector<Node> nodes_;
  Vector<Phase> phases_;
  Vector<Link> links_;
  Vector<std::uint32_t> freed_; ///< Beside `links_`: the followers that a node was last to free.
  Vector<std::uint32_t> roots_;
};

} // namespace muster::detail
