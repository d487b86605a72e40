#include <muster/storage/directory.hpp>

namespace muster::detail {

Component* Directory::known(const ComponentInfo& type) const noexcept {
  return components_.find(type);
}

Component* Directory::find(const ComponentInfo& type) const {
  Component* component = known(type);
  return component != nullptr ? component : components_.find_twin(type);
}

void* Directory::find(const ComponentInfo& type, Entity entity) const {
  const Component* component = find(type);
  return component != nullptr ? find(*component, entity) : nullptr;
}

bool Directory::is_enabled(const ComponentInfo& type, Entity entity) const {
  const Component* component = find(type);
  const Location location = entities.locate(entity);
  const Column* column = component != nullptr ? component->columns.find(location.chunk()) : nullptr;
  return column != nullptr && column->holds(location.row()) && !column->is_disabled(location.row());
}

void Directory::add(const ComponentInfo& type, Component& component) {
  components_.insert(type, component);
  Shortcut& shortcut = shortcuts_[type.hash % shortcut_count];
  if (shortcut.type == nullptr) {
    shortcut = {&type, &component};
  }
}

} // namespace muster::detail
