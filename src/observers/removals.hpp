#pragma once

#include "base/unwind.hpp"
#include "events/event_store.hpp"
#include "storage/store.hpp"

#include <muster/observers/removed.hpp>

namespace muster::detail {

/// Passes removed values to the logs that Removed readers read.
class Removals {
public:
  explicit Removals(std::pmr::memory_resource& memory) : outlets_(&memory), types_(&memory) {}

  EventCursor& open(Store& store, EventLogs& logs, const RemovalType& type);

  [[nodiscard]] bool reports(const Component& component) const noexcept {
    return outlet_of(component).log != nullptr;
  }
  /// Makes room, so that only a move that throws can make send() fail.
  void reserve(const Component& component) const;
  void send(const Component& component, Entity entity, void* value,
            FirstError& error) const noexcept;

  /// Stops observing the components that have no reader left.
  void sweep() noexcept;
  void forget_module(const ModuleUnload& unloading, const TypeMap<EventTail>& logs) noexcept;

private:
  struct Outlet {
    Component* component = nullptr;
    EventLog* log = nullptr;
    const RemovalType* type = nullptr;
  };

  [[nodiscard]] Outlet outlet_of(const Component& component) const noexcept {
    return component.id < outlets_.size() ? outlets_[component.id] : Outlet{};
  }

  Vector<Outlet> outlets_;           ///< By component id.
  Vector<const RemovalType*> types_; ///< Each module has its own for a component.
};

} // namespace muster::detail
