#include <muster/world/declarations.hpp>

#include "schema/handle_fields.hpp"
#include "world/state.hpp"

#include <muster/world/query_support.hpp>

namespace muster::detail {

namespace {

WorldState& state_to_tell(WorldCore& core, const char* call) {
  WorldState& state = state_of(core, call);
  require_unshared(state, call);
  return state;
}

} // namespace

void declare(WorldCore& core, const ComponentInfo& type, const Schema& schema) {
  WorldState& state = state_to_tell(core, "declare");
  Component& component = state.store.component(type);
  if (component.schema == nullptr) {
    if (type.link == nullptr && may_hold(schema, Kind::ref)) {
      state.refs.follow(component);
    }
    component.schema = &schema;
  }
}

void make_exclusive(WorldCore& core, std::span<const ComponentInfo* const> types) {
  state_to_tell(core, "exclusive").rules.make_exclusive(types);
}

void forbid(WorldCore& core, const QueryKey& key, std::string_view name) {
  state_to_tell(core, "forbid").rules.forbid(plan_query(core, key).match->filter(), name);
}

} // namespace muster::detail
