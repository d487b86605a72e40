#include "world/declarations.hpp"

#include "schema/handle_fields.hpp"
#include "storage/recycling.hpp"
#include "world/maintenance.hpp"
#include "world/state.hpp"

#include <muster/world/declarations.hpp>
#include <muster/world/pools.hpp>
#include <muster/world/query_support.hpp>
#include <muster/world/runtime_calls.hpp>

namespace muster::detail {

namespace {

WorldState& state_to_tell(WorldCore& core, const char* call) {
  WorldState& state = state_of(core, call);
  require_unshared(state, call);
  return state;
}

} // namespace

const RuntimeType* Declarations::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(types, name, {}, &RuntimeType::name);
  return found != types.end() && found->name() == name ? &*found : nullptr;
}

RuntimeType Declarations::type_of(const Component& component) const {
  const auto is_its = [&](const RuntimeType& type) {
    return &TypeAccess::info(type) == component.declared;
  };
  if (component.declared != nullptr) {
    const auto first = std::ranges::lower_bound(types, component.info.name, {}, &RuntimeType::name);
    return *(component.unknown ? std::ranges::find_if(unknown, is_its)
                               : std::find_if(first, types.end(), is_its));
  }
  for (const RuntimeType& built_in : {RuntimeType::of<ChildOf>(), RuntimeType::of<Prefab>()}) {
    if (built_in.name() == component.info.name) {
      return built_in;
    }
  }
  return {};
}

const QueryKey& Declarations::keep_key(std::span<const TermKey> terms) {
  std::uint64_t hash = 0;
  for (const TermKey& term : terms) {
    hash = mix_hash(mix_hash(hash, static_cast<unsigned>(term.role)),
                    term.type != nullptr ? term.type->hash : 0);
  }
  for (auto [known, end] = keys_.equal_range(hash); known != end; ++known) {
    if (std::ranges::equal(known->second.terms, terms)) {
      return known->second.key;
    }
  }
  Key& kept =
      keys_.emplace(hash, Key{{}, {terms.begin(), terms.end(), keys_.get_allocator()}})->second;
  kept.key = {{hash}, kept.terms};
  return kept.key;
}

void Declarations::forget_module(const ModuleUnload& unloading) noexcept {
  std::erase_if(keys_, [&](const auto& entry) { return leaves(entry.second.key, unloading); });
  std::erase_if(twins, [&](const RuntimeType& type) { return leaves(type, unloading); });
}

void declare(WorldCore& core, const RuntimeType& type, bool unknown) {
  WorldState& state = state_to_tell(core, "declare");
  Declarations& known = state.declarations;
  const TypeInfo& info = TypeAccess::info(type);
  Vector<RuntimeType>& list = unknown ? known.unknown : known.types;
  reserve_more(list);
  const Component* met = state.directory.known(*info.component);
  if (met == nullptr || (met->declared != nullptr && met->declared != &info &&
                         std::ranges::count(known.twins, type) == 0)) {
    reserve_more(known.twins);
    state.store.component(*info.component);
    known.twins.push_back(type);
  }
  Component& component = *state.directory.known(*info.component);
  if (component.schema == nullptr) {
    if (!component.links && may_hold(*info.schema, ValueKind::ref)) {
      state.refs.follow(component);
    }
    component.schema = info.schema;
    component.declared = &info;
    component.unknown = unknown;
    list.insert(std::ranges::upper_bound(list, type.name(), {}, &RuntimeType::name), type);
  }
}

RuntimeType find_type(const WorldCore& core, std::string_view name) {
  const RuntimeType* found =
      core.disposed ? nullptr : static_cast<const WorldState&>(core).declarations.find(name);
  return found != nullptr ? *found : RuntimeType();
}

std::vector<RuntimeType> list_types(const WorldCore& core) {
  if (core.disposed) {
    return {};
  }
  const Vector<RuntimeType>& types = static_cast<const WorldState&>(core).declarations.types;
  return {types.begin(), types.end()};
}

void configure_pool(WorldCore& core, const ComponentInfo& type, std::size_t size, bool recycle,
                    ValueSource* source) {
  WorldState& state = state_of(core, "pool");
  require_idle(state, "pool");
  Component& component = state.store.component(type);
  Component::Stock& stock = component.stock;
  if (source != stock.source && stock.in_use != 0) {
    fail(Errc::bad_argument, {"pool", type.name},
         "entities have values from the present pool; change it before adding any");
  }
  if (size > state.directory.limits.entities) {
    fail_limit({"pool", type.name}, state.directory.limits.entities, "values of a type");
  }
  Scope scope(state);
  stock.source = source;
  stock.recycle = recycle;
  stock.kept_size = source == nullptr ? size : 0;
  drain_pool(component, recycle ? stock.kept_size : 0);
  fill_pool(component, stock.kept_size);
  scope.close();
}

void make_exclusive(WorldCore& core, std::span<const ComponentInfo* const> types) {
  state_to_tell(core, "exclusive").rules.make_exclusive(types);
}

void forbid(WorldCore& core, const QueryKey& key, std::string_view name) {
  state_to_tell(core, "forbid").rules.forbid(plan_query(core, key).match->filter(), name);
}

} // namespace muster::detail
