#include <muster/storage/directory.hpp>

namespace muster::detail {

Component* Directory::find(const ComponentInfo& type) const {
  Component* component = components.find(type);
  return component != nullptr ? component : components.find_twin(type);
}

void* Directory::find(const ComponentInfo& type, Entity entity) const {
  const Component* component = find(type);
  return component != nullptr ? find(*component, entity) : nullptr;
}

void* Directory::find(const Component& component, Entity entity) const noexcept {
  const Location location = entities.locate(entity);
  const Column* column = component.columns.find(location.chunk());
  if (column == nullptr || !column->holds(location.row())) {
    return nullptr;
  }
  return component.value_in(*column, location.row());
}

bool Directory::is_enabled(const ComponentInfo& type, Entity entity) const {
  const Component* component = find(type);
  const Location location = entities.locate(entity);
  const Column* column = component != nullptr ? component->columns.find(location.chunk()) : nullptr;
  return column != nullptr && column->holds(location.row()) && !column->is_disabled(location.row());
}

} // namespace muster::detail
