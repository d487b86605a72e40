#include "relations/entity_names.hpp"

#include "relations/trees.hpp"

#include <charconv>

namespace muster::detail {

EntityNames::EntityNames(std::pmr::memory_resource& memory, Store& store, Feed& feed,
                         Engine& engine)
    : store_(store), engine_(engine), component_(store.component(component_info<EntityName>)),
      child_of_(store.component(component_info<Linked<ChildOf>>)), written_(store, component_),
      index_(memory, *this) {
  const std::array<std::pair<Signals, Feed::Subject>, 3> wanted{
      {{on::dropping | on::spawned | on::added | on::written, &component_},
       {on::linked | on::unlinked, &child_of_},
       {on::replacing | on::replaced, nullptr}}};
  for (const auto& [signals, subject] : wanted) {
    feed.reserve(signals, subject);
  }
  for (const auto& [signals, subject] : wanted) {
    feed.subscribe(*this, signals, subject);
  }
}

const EntityName* EntityNames::name_of(Entity entity) const noexcept {
  return static_cast<const EntityName*>(store_.directory().find(component_, entity));
}

std::string_view EntityNames::text_of(Entity entity) const noexcept {
  const EntityName* name = name_of(entity);
  return name != nullptr ? name->text : std::string_view();
}

std::string EntityNames::path_if_named(Entity entity) const {
  return name_of(entity) != nullptr ? path_of(store_.directory(), this, entity) : "";
}

Entity EntityNames::search(Entity parent, std::string_view text) const noexcept {
  std::pair<std::uint64_t, Entity> earliest;
  for_each_named([&](Entity entity, const EntityName& name) {
    if (name.text == text && child_of_.links->first_target(entity) == parent &&
        (!earliest.second || std::pair(name.rank, entity) < earliest)) {
      earliest = {name.rank, entity};
    }
  });
  return earliest.second;
}

std::uint64_t EntityNames::highest_rank() {
  if (incomplete_) {
    index_.clear();
    for_each_named([&](Entity entity, const EntityName& name) {
      index_.insert(entity, child_of_.links->first_target(entity), name.text, name.rank);
    });
    incomplete_ = false;
  }
  return index_.highest_rank();
}

void EntityNames::give(Entity entity, std::string text) {
  if (text.empty()) {
    engine_.remove(entity, component_);
  } else if (text != text_of(entity)) {
    const std::uint64_t highest = highest_rank();
    EntityName name{std::move(text), std::max(highest, highest + 1)};
    engine_.put(entity, component_, value_of<EntityName>(name), true);
  }
}

void EntityNames::enter(Entity entity) noexcept {
  const EntityName* name = incomplete_ ? nullptr : name_of(entity);
  if (name != nullptr && !index_.contains(entity)) {
    incomplete_ = true;
    FirstError().attempt([&] {
      index_.insert(entity, child_of_.links->first_target(entity), name->text, name->rank);
      incomplete_ = false;
    });
    incomplete_ ? index_.clear() : void();
  }
}

void EntityNames::dropping(const ValueAt& value) noexcept {
  &value.component() == &component_ ? index_.erase(value.entity) : void();
}

void EntityNames::added(const ValueAt& value, bool /*ends_call*/) noexcept {
  &value.component() == &component_ ? enter(value.entity) : void();
}

void EntityNames::written(const ValueAt& value, bool ends_call) noexcept {
  dropping(value);
  added(value, ends_call);
}

void EntityNames::linked(const LinkAt& link) noexcept {
  link.type == &child_of_ ? index_.set_parent(link.from, link.to) : void();
}

void EntityNames::unlinked(const Component& type, Entity from, Entity /*to*/) noexcept {
  &type == &child_of_ ? index_.set_parent(from, {}) : void();
}

// All leave before any comes back, as the index compares long names with those in storage.
void EntityNames::replaced(std::span<const Entity> entities) noexcept {
  std::ranges::for_each(entities, [&](Entity entity) { index_.erase(entity); });
  written_.for_each_written([&](const ValueAt& value) { index_.erase(value.entity); });
  std::ranges::for_each(entities, [&](Entity entity) { enter(entity); });
  written_.for_each_written([&](const ValueAt& value) { enter(value.entity); });
  written_.advance();
}

std::string path_step(Entity entity, std::string_view name) {
  return !name.empty()
             ? std::string(name)
             : '#' + std::to_string(entity.index()) + 'v' + std::to_string(entity.generation());
}

std::string path_of(const Directory& directory, const EntityNames* names, Entity entity) {
  const Graph* tree = find_tree(directory);
  std::string backwards;
  for (; entity; entity = tree != nullptr ? tree->first_target(entity) : Entity{}) {
    const std::string step = path_step(entity, names != nullptr ? names->text_of(entity) : "");
    backwards.append(backwards.empty() ? "" : "/").append(step.rbegin(), step.rend());
  }
  return {backwards.rbegin(), backwards.rend()};
}

Entity child_by_handle(const Directory& directory, Entity parent, std::string_view step) noexcept {
  const char* const end = step.data() + step.size();
  std::uint32_t index = 0;
  std::uint32_t generation = 0;
  const char* stop = step.starts_with('#') ? std::from_chars(step.data() + 1, end, index).ptr : end;
  if (stop == end || *stop != 'v' || std::from_chars(stop + 1, end, generation).ptr != end) {
    return {};
  }
  const Entity entity = directory.entities.owner_of(index);
  const Graph* tree = entity ? find_tree(directory) : nullptr;
  return entity.generation() == generation &&
                 (tree != nullptr ? tree->first_target(entity) : Entity{}) == parent
             ? entity
             : Entity{};
}

} // namespace muster::detail
