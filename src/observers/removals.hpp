#pragma once

#include "edits/feed.hpp"
#include "events/event_store.hpp"

#include <muster/observers/removed.hpp>

namespace muster::detail {

/// Moves the values that are about to end into the logs that Removed readers read.
class Removals final : public Observer {
public:
  Removals(std::pmr::memory_resource& memory, Store& store, Feed& feed, EventLogs& logs)
      : store_(store), feed_(feed), logs_(logs), outlets_(&memory), types_(&memory) {}

  EventCursor& open(const RemovalType& type);
  /// Stops observing the components that have no reader left.
  void drop_unread_types() noexcept;
  void forget_module(const ModuleUnload& unloading) noexcept;

  void make_room(Entity entity, const Component* component, std::size_t count) override;
  void dropping(const ValueAt& value) noexcept override;

private:
  struct Outlet {
    Component* component = nullptr;
    EventLog* log = nullptr;
    const RemovalType* type = nullptr;
  };
  static constexpr Signals signals = on::make_room | on::dropping;

  [[nodiscard]] Outlet outlet_of(const Component& component) const noexcept {
    return component.id < outlets_.size() ? outlets_[component.id] : Outlet{};
  }
  void close(Outlet& outlet) noexcept {
    feed_.unsubscribe(*this, signals, std::exchange(outlet, {}).component);
  }

  Store& store_;
  Feed& feed_;
  EventLogs& logs_;
  Vector<Outlet> outlets_;           ///< By component id.
  Vector<const RemovalType*> types_; ///< Each module has its own for a component.
};

} // namespace muster::detail
