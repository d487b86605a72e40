#include "systems/schedule.hpp"

#include "base/thread_pool.hpp"

namespace muster::detail {

Schedule::Schedule(std::pmr::memory_resource& memory, const Sorted& sorted)
    : nodes_(sorted.systems.size(), &memory), phases_(&memory), links_(&memory), freed_(&memory),
      roots_(sorted.systems.size(), &memory) {
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    nodes_[at].system = sorted.systems[at];
  }
  find_phases();

  Vector<Pair> pairs = find_pairs(sorted);
  sort_and_merge(pairs);
  links_.reserve(pairs.size());
  freed_.resize(pairs.size());
  for (const Pair& pair : pairs) {
    links_.push_back(pair.link);
    std::span<const Link>& links = nodes_[pair.from].links;
    links = {links.empty() ? &links_.back() : links.data(), links.size() + 1};
    ++nodes_[pair.link.to].waits;
  }
  // In a chain, each system waits for the one before, and threads would only cost time.
  for (Phase& phase : phases_) {
    for (std::uint32_t at = phase.begin; at + 1 < phase.end; ++at) {
      phase.overlaps |= nodes_[at].links.empty() || nodes_[at].links.front().to != at + 1;
    }
  }
}

void Schedule::find_phases() {
  bool open = false;
  for (std::uint32_t at = 0; at < nodes_.size(); ++at) {
    const bool alone = nodes_[at].system->entitlements.alone;
    if (alone || !open) {
      phases_.push_back({at, at, false});
    }
    ++phases_.back().end;
    open = !alone;
  }
}

Vector<Schedule::Pair> Schedule::find_pairs(const Sorted& sorted) const {
  std::pmr::memory_resource* memory = nodes_.get_allocator().resource();
  Vector<Pair> pairs(memory);
  ByGroup<std::uint32_t> last_writer(memory);
  ByGroup<Vector<std::uint32_t>> readers_since(memory);
  auto demand = sorted.demands.begin();
  for (const Phase& phase : phases_) {
    for (std::uint32_t at = phase.begin; at < phase.end; ++at) {
      const auto wait_for = [&](std::uint32_t earlier, const TypeId* cause) {
        if (earlier >= phase.begin) {
          pairs.push_back({earlier, {at, cause}});
        }
      };
      for (; demand != sorted.demands.end() && demand->second == at; ++demand) {
        wait_for(demand->first, nullptr);
      }
      for (const Use& use : nodes_[at].system->entitlements.uses) {
        const Group datum = Group::sources_of(use);
        Vector<std::uint32_t>& readers = readers_since[datum];
        if (const auto writer = last_writer.find(datum);
            writer != last_writer.end() && (!use.writes || readers.empty())) {
          wait_for(writer->second, use.type);
        }
        if (!use.writes) {
          readers.push_back(at);
          continue;
        }
        std::ranges::for_each(readers, [&](std::uint32_t reader) { wait_for(reader, use.type); });
        readers.clear();
        last_writer[datum] = at;
      }
    }
  }
  return pairs;
}

void Schedule::sort_and_merge(Vector<Pair>& pairs) {
  const auto ends = [](const Pair& pair) { return std::pair(pair.from, pair.link.to); };
  std::ranges::sort(pairs, {}, [&](const Pair& pair) {
    return std::pair(ends(pair), pair.link.cause != nullptr ? pair.link.cause->name : "");
  });
  pairs.erase(std::ranges::unique(pairs, {}, ends).begin(), pairs.end());
}

void Schedule::run(SystemHost& world, FirstError& error) noexcept {
  const JobContextKeeper keeper(world);
  for (const Phase& phase : phases_) {
    if (phase.overlaps && world.jobs.executor != nullptr) {
      run_overlapping(world, phase, error);
    } else {
      run_serially(phase, error);
    }
    if (error) {
      return;
    }
  }
}

void Schedule::skip_followers(const Node& node) noexcept {
  for (const Link& link : node.links) {
    nodes_[link.to].skipped.store(true, std::memory_order_relaxed);
  }
}

void Schedule::run_serially(Phase phase, FirstError& error) noexcept {
  Node* node = nodes_.data() + phase.begin;
  const Node* const end = nodes_.data() + phase.end;
  for (; node != end; ++node) {
    node->system->run(error);
    if (error) [[unlikely]] {
      break;
    }
  }
  if (node == end) {
    return;
  }
  // With threads, the systems that do not wait for the failed one may have run already.
  skip_followers(*node);
  while (++node != end) {
    const bool skipped = node->skipped.exchange(false);
    if (!skipped) {
      node->system->run(node->error);
    }
    if (skipped || node->error) {
      skip_followers(*node);
    }
    error.absorb(node->error);
  }
}

void Schedule::run_overlapping(SystemHost& world, Phase phase, FirstError& error) noexcept {
  std::size_t root_count = 0;
  for (std::uint32_t at = phase.begin; at < phase.end; ++at) {
    nodes_[at].waits_left.store(nodes_[at].waits, std::memory_order_relaxed);
    if (nodes_[at].waits == 0) {
      roots_[root_count++] = at;
    }
  }
  share_among_systems(world, error, [&] { run_all(world, std::span(roots_).first(root_count)); });
  for (std::uint32_t at = phase.begin; at < phase.end; ++at) {
    nodes_[at].skipped.store(false, std::memory_order_relaxed);
    error.absorb(nodes_[at].error);
  }
}

void Schedule::run_all(SystemHost& world, std::span<const std::uint32_t> ready) {
  run_jobs(world.jobs.executor, ready.size(), [&](std::size_t at) { run_from(world, ready[at]); });
}

// The thread that ends a system goes on with those that it frees, so no job ever blocks.
void Schedule::run_from(SystemHost& world, std::uint32_t first) noexcept {
  for (Node* node = &nodes_[first]; node != nullptr;) {
    const bool skipped = node->skipped.load(std::memory_order_relaxed);
    if (!skipped) {
      const JobScope scope(world.jobs, node->system->job_context);
      node->system->run(node->error);
    }
    if (skipped || node->error) {
      skip_followers(*node);
    }
    if (node->links.empty()) {
      return;
    }
    std::uint32_t* freed = freed_.data() + (node->links.data() - links_.data());
    std::size_t count = 0;
    for (const Link& link : node->links) {
      if (nodes_[link.to].waits_left.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        freed[count++] = link.to;
      }
    }
    if (count > 1) {
      node->error.attempt([&] { run_all(world, {freed, count}); });
    }
    node = count == 1 ? &nodes_[*freed] : nullptr;
  }
}

} // namespace muster::detail
