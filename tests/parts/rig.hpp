#pragma once

#include "edits/deferred_queue.hpp"
#include "support.hpp"

#include <deque>

namespace test::parts {

using namespace muster::detail;

/// Storage, the feed and the engine, with no world and no other part.
class Rig : public testing::Test {
public:
  template <class T> Component& component() { return store.component(component_info<T>); }

  template <class... Ts> Entity spawn(const Ts&... parts) {
    const std::array<Value, sizeof...(Ts)> values{value_of<const Ts&>(parts)...};
    Edit edit = spawn_edit(bundle_key<Ts...>, values.data());
    edit.entity = engine.reserve_entity();
    engine.apply(edit);
    return edit.entity;
  }

  /// The edit refers to `value`.
  template <class T> static Edit setting(Entity entity, const T& value) {
    return entity_edit(Verb::set, entity, &component_info<T>, value_of<const T&>(value));
  }
  template <class T> static Edit removing(Entity entity) {
    return entity_edit(Verb::remove, entity, &component_info<T>);
  }
  static Edit adopting(Entity child, Entity parent) {
    return link_edit<ChildOf>(Verb::link, child, parent, default_value<ChildOf>);
  }
  static Edit destroying(Entity entity) { return entity_edit(Verb::destroy, entity); }

  [[nodiscard]] bool alive(Entity entity) const { return store.entities().locate(entity).alive(); }
  template <class T> [[nodiscard]] T* find(Entity entity) const {
    return core.directory.find<T>(entity);
  }

  CheckedMemory memory;
  WorldCore core{memory};
  Store store{memory, core.directory, core.shared};
  Feed feed{memory, core, store};
  Engine engine{memory, store, feed};

protected:
  void TearDown() override { engine.end_all(); }
};

} // namespace test::parts
