#include "world/hooks.hpp"

#include <algorithm>

namespace muster::detail {

Hooks::Hooks(std::pmr::memory_resource& memory, WorldCore& core)
    : memory_(memory), core_(core), hooks_(&memory), by_component_(&memory), on_queries_(&memory),
      watched_(&memory), due_(&memory) {}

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
  for_each_source(*hook, [&](const Component& source) {
    by_component_.resize(std::max<std::size_t>(by_component_.size(), source.id + 1));
    reserve_more(by_component_[source.id]);
  });
  reserve_more(hooks_);
  reserve_more(on_queries_);
  // With this room, an edit of one entity allocates nothing for its hooks.
  reserve_more(watched_, hooks_.size() + 1);
  reserve_more(due_, hooks_.size() + 1);

  for_each_source(*hook, [&](Component& source) {
    Vector<const Hook*>& hooks = by_component_[source.id];
    if (hooks.empty() || hooks.back() != hook.get()) {
      hooks.push_back(hook.get());
    }
    ++source.observers;
  });
  if (match != nullptr) {
    on_queries_.push_back(hook.get());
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
      std::erase(by_component_[source.id], hook.get());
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
  for (const Hook* hook : component != nullptr ? by_component_[component->id] : on_queries_) {
    if (hook->match != nullptr) {
      watched_.push_back({hook, hook->match->contains(entity)});
    }
  }
}

void Hooks::note(HookKind kind, const Component& component, Entity entity) noexcept {
  if (component.observers == 0) {
    return;
  }
  for (const Hook* hook : by_component_[component.id]) {
    if (hook->kind == kind) {
      due_.push_back({hook, entity});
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

void Hooks::run_each_due(FirstError& error) noexcept {
  // NOLINTNEXTLINE(modernize-loop-convert): a hook that subscribes may move the list.
  for (std::size_t at = 0; at < due_.size(); ++at) {
    const Due due = due_[at];
    const Component* component = due.hook->component;
    const void* value =
        component != nullptr ? core_.directory.find(*component, due.entity) : nullptr;
    if (!due.hook->cancelled && (component == nullptr || value != nullptr)) {
      error.attempt([&] { due.hook->body->call(due.entity, value); });
    }
  }
  due_.clear();
  core_.unsettled = core_.unsettled || static_cast<bool>(error);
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
