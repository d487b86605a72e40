#include "relations/refs.hpp"

namespace muster::detail {

namespace {

Entity holder_at(std::size_t position) noexcept {
  return Entity::from_bits((std::uint64_t{1} << 32) | position);
}

void* value_in(ResourceBody& body, const Component& type) noexcept {
  return type.declared->resource->value_in(body);
}

} // namespace

Signals Refs::signals_for(const Component& component) noexcept {
  return on::dropping | on::catch_up | on::target_died | on::replaced |
         (component.info.transient ? Signals{on::replacing} : 0);
}

void Refs::follow(Component& component) {
  auto index = Box<RefIndex>::make(memory_, memory_, store_, feed_, component);
  reserve_more(indexes_);
  feed_.subscribe(*this, signals_for(component), &component);
  indexes_.push_back(std::move(index));
  component.tracker->written_flag = &feed_.written_flag;
  feed_.written_flag = must_list_resources_ = true;
}

void Refs::unfollow(Component& component) noexcept {
  if (std::erase_if(indexes_, [&](const auto& index) { return &index->component == &component; }) !=
      0) {
    feed_.unsubscribe(*this, signals_for(component), &component);
    component.tracker->written_flag = nullptr;
    must_list_resources_ = true;
  }
}

void Refs::follow(Resources& resources, bool saved) {
  sources_.push_back({&resources, saved});
  resources.written_flag = &feed_.written_flag;
}

void Refs::unfollow(Resources& resources) noexcept {
  std::erase_if(sources_, [&](const Source& source) { return source.resources == &resources; });
  must_list_resources_ = true;
}

/// Calls `visit(ResourceBody&, const Component& type, bool saved)`.
template <class Visit> void Refs::for_each_resource(Visit visit) const {
  for (const Source& source : sources_) {
    for (std::size_t at = 0; at < indexes_.size() && !source.resources->empty(); ++at) {
      const Component& type = indexes_[at]->component;
      source.resources->for_each(*type.declared->resource->id,
                                 [&](std::string_view /*name*/, ResourceBody& body) {
                                   visit(body, type, source.saved && !type.info.transient);
                                 });
    }
  }
}

bool Refs::are_resources_listed() const noexcept {
  return !must_list_resources_ && std::ranges::all_of(sources_, [](const Source& source) {
    return source.version == source.resources->version();
  });
}

void Refs::read_resources(bool all) {
  if (!are_resources_listed()) {
    for (; !resources_.empty(); resources_.pop_back()) {
      in_resources_.forget(holder_at(resources_.size() - 1));
    }
    for_each_resource([&](ResourceBody& body, const Component& type, bool /*saved*/) {
      resources_.push_back({&body, &type});
      body.written_flag = &feed_.written_flag;
      body.lent = true;
    });
    for (Source& source : sources_) {
      source.version = source.resources->version();
    }
    must_list_resources_ = false;
  }
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (const auto [body, type] = resources_[at]; all || body->lent) {
      in_resources_.update(holder_at(at), [&](auto add) {
        for_each_ref(*resources_[at].type->schema,
                     value_in(*resources_[at].body, *resources_[at].type), add);
      });
      body->lent = false;
    }
  }
}

void Refs::null_dead_in_resources(bool also_saved) const noexcept {
  for_each_resource([&](ResourceBody& body, const Component& type, bool saved) {
    if (also_saved || !saved) {
      null_dead_refs(*type.schema, value_in(body, type), store_.entities());
    }
  });
}

void Refs::catch_up() {
  for (const Box<RefIndex>& index : indexes_) {
    index->catch_up() ? void() : void(feed_.written_flag = true);
  }
  read_resources(false);
}

// A resource keeps its address for life, so any of them may have been written.
void Refs::end_tick() {
  std::ranges::for_each(indexes_, [&](const auto& index) { index->end_tick(); });
  if (!resources_.empty() || !are_resources_listed()) {
    null_dead_in_resources(true);
    read_resources(true);
  }
}

void Refs::null_dead_in_written() {
  std::ranges::for_each(indexes_, &RefIndex::null_dead_in_written);
  null_dead_in_resources(true);
}

void Refs::dropping(const ValueAt& value) noexcept {
  for (const Box<RefIndex>& index : indexes_) {
    &index->component == &value.component() ? index->forget(value.entity) : void();
  }
}

void Refs::target_died(Entity entity) noexcept {
  std::ranges::for_each(indexes_, [&](const auto& index) { index->null_refs_to(entity); });
  if (!are_resources_listed()) { // A destructor has added or ended some.
    null_dead_in_resources(true);
    return;
  }
  in_resources_.take_edges_to(entity, [&](Entity holder, RefPath path) {
    const auto [body, type] = resources_[holder.index()];
    null_ref(*type->schema, value_in(*body, *type), path, entity);
  });
}

// The step has replaced all that is saved. The rest may lead to entities that it took away.
void Refs::replaced(std::span<const Entity> entities) noexcept {
  for (const Box<RefIndex>& index : indexes_) {
    if (!index->component.info.transient) {
      continue;
    }
    for (const Entity entity : entities) {
      const Location location = store_.entities().locate(entity);
      location.alive() || location.unloaded() ? void() : index->null_refs_to(entity);
    }
    index->null_dead_in_unread();
  }
  null_dead_in_resources(false);
}

void Refs::trim() {
  std::ranges::for_each(indexes_, &RefIndex::trim);
  in_resources_.graph.trim();
}

} // namespace muster::detail
