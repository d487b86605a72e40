#include "observers/hooks.hpp"

#include "storage/cells.hpp"

#include <algorithm>

namespace muster::detail {

Hooks::Hooks(std::pmr::memory_resource& memory, WorldCore& core, Store& store)
    : memory_(memory), core_(core), store_(store), hooks_(&memory), by_component_(memory),
      on_queries_(&memory), watched_(&memory), due_(&memory) {}

template <class Visit> void Hooks::for_each_source(const Hook& hook, Visit visit) {
  if (hook.component != nullptr) {
    visit(*hook.component);
  } else if (hook.match != nullptr) {
    hook.match->filter().for_each_component(visit);
  }
}

Subscription Hooks::subscribe(HookKind kind, Component* component, const Match* match,
                              Box<HookBody> body) {
  auto hook = Box<Hook>::make(memory_, Hook{next_id_, kind, component, match, std::move(body)});
  for_each_source(*hook, [&](const Component& source) { by_component_.reserve(source); });
  reserve_more(hooks_);
  reserve_more(on_queries_);
  // With this room, an edit of one entity allocates nothing for its hooks.
  reserve_more(watched_, hooks_.size() + 1);
  reserve_more(due_, hooks_.size() + 1);

  for_each_source(*hook, [&](Component& source) {
    by_component_.add(source, hook.get());
    store_.observe(source);
  });
  if (match != nullptr) {
    on_queries_.push_back(hook.get());
    store_.observe_entities();
  }
  hooks_.push_back(std::move(hook));
  return {core_, next_id_++};
}

void Hooks::cancel(std::uint64_t id) noexcept {
  const auto hook = std::ranges::lower_bound(hooks_, id, {}, [](auto& box) { return box->id; });
  if (hook != hooks_.end() && (*hook)->id == id && !std::exchange((*hook)->cancelled, true)) {
    ++cancelled_;
  }
}

void Hooks::cancel_all() noexcept {
  for (const Box<Hook>& hook : hooks_) {
    hook->cancelled = true;
  }
  cancelled_ = hooks_.size();
}

void Hooks::cancel_those_of(const ModuleUnload& unloading,
                            std::span<Component* const> components) noexcept {
  for (const Box<Hook>& hook : hooks_) {
    if (unloading.takes(hook->body->origin) ||
        std::ranges::count(components, hook->component) != 0) {
      cancel(hook->id);
    }
  }
}

void Hooks::sweep() noexcept {
  // One at a time, and out of every list first: a hook's destructor may subscribe or cancel.
  while (cancelled_ > 0) {
    --cancelled_;
    const auto last = std::find_if(hooks_.rbegin(), hooks_.rend(),
                                   [](const Box<Hook>& hook) { return hook->cancelled; });
    const Box<Hook> hook = std::move(*last);
    hooks_.erase(std::next(last).base());
    std::erase(on_queries_, hook.get());
    for_each_source(*hook, [&](Component& source) {
      by_component_.remove(source, hook.get());
      --source.observers;
    });
  }
}

void Hooks::start_collecting() {
  reserve_more(due_, hooks_.size());
  first_collected_ = due_.size();
}

void Hooks::sort_collected() noexcept {
  std::sort(due_.begin() + static_cast<std::ptrdiff_t>(first_collected_), due_.end(),
            [](const Due& left, const Due& right) { return left.hook->id < right.hook->id; });
}

void Hooks::begin_edit(Entity entity, const Component* component) {
  start_collecting();
  watched_.clear();
  for (const Hook* hook : component != nullptr ? by_component_[*component]
                                               : std::span<const Hook* const>(on_queries_)) {
    if (hook->match != nullptr) {
      watched_.push_back({hook, hook->match->contains(entity)});
    }
  }
}

void Hooks::note(HookKind kind, const Component& component, Entity entity) noexcept {
  if (component.observers == 0) {
    return;
  }
  for (const Hook* hook : by_component_[component]) {
    if (hook->kind == kind) {
      due_.push_back({hook, entity});
    }
  }
}

void Hooks::note_pair(HookKind kind, const Component& component, Entity entity, Entity other) {
  for (const Hook* hook : by_component_[component]) {
    if (hook->kind == kind && !silent_) {
      due_.push_back({hook, entity, other});
    }
  }
}

void Hooks::end_edit(Entity entity) noexcept {
  sort_collected();
  for (const auto [hook, matched] : watched_) {
    if (matched == (hook->kind == HookKind::exit) && hook->match->contains(entity) != matched) {
      due_.push_back({hook, entity});
    }
  }
}

// A later part of the same call may have taken the value or the link away again.
void Hooks::run_one(Due due) const {
  const Hook& hook = *due.hook;
  HookPair pair{due.other, nullptr};
  const void* value = &pair;
  if (hook.kind == HookKind::link || hook.kind == HookKind::unlink) {
    const Graph& graph = *hook.component->links;
    const Graph::Index edge = graph.find(due.entity, due.other);
    pair.value = edge != 0 ? graph[edge].data : nullptr;
    value = edge != 0 ? value : nullptr;
  } else if (hook.component != nullptr && hook.kind != HookKind::clone) {
    if (core_.directory.find(*hook.component, due.entity) != nullptr) {
      hook.body->call(due.entity,
                      whole_value(core_.directory.entities, *hook.component, due.entity).get());
    }
    return;
  }
  if (value != nullptr) {
    hook.body->call(due.entity, value);
  }
}

void Hooks::run_each_due(FirstError& error) noexcept {
  // NOLINTNEXTLINE(modernize-loop-convert): a hook that subscribes may move the list.
  for (std::size_t at = 0; at < due_.size(); ++at) {
    if (!due_[at].hook->cancelled) {
      error.attempt([&] { run_one(due_[at]); });
    }
  }
  due_.clear();
  core_.has_queued_work = core_.has_queued_work || static_cast<bool>(error);
}

void Hooks::trim() {
  if (due_.capacity() > 4 * hooks_.size()) {
    Vector<Due> smaller(&memory_);
    smaller.reserve(hooks_.size());
    due_.swap(smaller);
  }
}

void Hooks::run_dispose_hooks(FirstError& error) noexcept {
  for (const Box<Hook>& hook : hooks_) {
    if (hook->kind == HookKind::dispose) {
      due_.push_back({hook.get(), Entity{}});
    }
  }
  run_due(error);
}

} // namespace muster::detail
