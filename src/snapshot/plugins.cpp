// Hands values from a module's types to unknown ones and back. They go by way of a save of those
// types alone, so they migrate as in a load, and the other components are only moved.

#include "snapshot/capture.hpp"
#include "snapshot/catalog.hpp"
#include "snapshot/format.hpp"
#include "snapshot/merge.hpp"
#include "snapshot/migrate.hpp"
#include "snapshot/restore.hpp"
#include "snapshot/validate.hpp"
#include "world/apply.hpp"
#include "world/linking.hpp"
#include "world/module_unload.hpp"

namespace muster {

namespace detail {

namespace {

/// A ModuleUnload, and what keeps its definitions alive.
class UnloadedModules {
public:
  void add(Module module) { modules_.push_back(module); }
  void add(const RuntimeType& definition) {
    definitions_.push_back(definition);
    add(TypeAccess::info(definition).component->module);
  }

  [[nodiscard]] bool empty() const noexcept { return modules_.empty(); }
  [[nodiscard]] ModuleUnload unloading() const noexcept { return {modules_}; }

private:
  std::vector<Module> modules_;
  std::vector<RuntimeType> definitions_;
};

Bytes encode_orphans(WorldState& state, const ModuleUnload& unloading, const char* call) {
  Image image = view_world(state, call, orphans_of(state, unloading));
  std::erase_if(image.resources, [&](const Image::Resource& resource) {
    const ResourceKey key{TypeAccess::info(resource.image_type->type).resource->id, resource.name};
    return state.resources.leaving(state.resources.find(key), unloading) == nullptr;
  });
  return encode(image, false);
}

void put_values(WorldState& state, const Image::Table& table, const Image::Column& column) {
  Component& component = *column.image_type->component;
  column.held.for_each([&](std::size_t row) {
    const Entity entity = table.entities[row];
    if (!component.links) {
      put(state, entity, component, {component.info.move, const_cast<std::byte*>(column.at(row))},
          false);
    }
    if (column.disabled.test(row)) {
      switch_to(state, entity, &component, false);
    }
  });
}

/// Gives the entities the values in `bytes`, as the types of `program`. With null those are
/// unknown.
void put_decoded(WorldState& state, const Bytes& bytes, const WorldState* program) {
  Budget budget(UINT64_MAX);
  Image image = decode(std::span(bytes).subspan(header_size), program, budget, false);
  migrate(image, budget);
  validate(image, budget);

  const Hooks::Silence silence(state.hooks);
  bind(state, image);
  NewResources resources;
  resources.plan(state, image, true);
  for (const Image::Links& links : image.links) {
    for (std::size_t at = 0; at < links.ends.size(); ++at) {
      link(state, *links.image_type->component, links.ends[at][0], links.ends[at][1],
           {links.image_type->value_info().move,
            const_cast<std::byte*>(links.values.at(at, *links.image_type))},
           false);
    }
  }
  for (const Image::Table& table : image.tables) {
    for (const Image::Column& column : table.columns) {
      put_values(state, table, column);
    }
  }
  resources.put();
}

} // namespace

void detach_module(World& world, Module plugin) {
  constexpr const char* call = "detach_plugin";
  WorldState& state = state_to_change(world, call);
  if (plugin == &module_marker || state.innermost_scope != &JobScope::innermost) {
    fail(Errc::bad_argument, {call},
         "call it from a plugin that uses the host's copy of Muster, and not one of its own");
  }
  state.timing.parked.rethrow();

  UnloadedModules unloaded;
  unloaded.add(plugin);
  for (const RuntimeType& type : state.declarations.twins) {
    if (TypeAccess::info(type).definer == plugin) {
      unloaded.add(type);
    }
  }
  prepare_unload(state, unloaded.unloading());
  encode_orphans(state, unloaded.unloading(), call); // For its errors, before anything changes.

  end_code(state, unloaded.unloading());
  const Bytes bytes = encode_orphans(state, unloaded.unloading(), call);
  Scope scope(state);
  put_decoded(state, bytes, nullptr);
  scope.close();
  forget_types(state, unloaded.unloading());
}

} // namespace detail

Result<void> adopt_types(World& world) {
  using namespace detail;
  constexpr const char* call = "adopt_types";
  WorldState& state = state_to_change(world, call);

  UnloadedModules unloaded;
  Image none;
  Budget budget(0);
  const Catalog catalog(&state, none, budget);
  for (const RuntimeType& type : state.declarations.unknown) {
    if (catalog.program_type(type.name())) {
      unloaded.add(type);
    }
  }
  if (unloaded.empty()) {
    return {};
  }
  const Result<bool> result = guarded(state, "adopt_types: ", [&] {
    put_decoded(state, encode_orphans(state, unloaded.unloading(), call), &state);
    return true;
  });
  if (!result) {
    return result.error();
  }
  forget_types(state, unloaded.unloading());
  return {};
}

} // namespace muster
