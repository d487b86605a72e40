#include "script/fields.hpp"

#include "schema/elements.hpp"
#include "snapshot/validate.hpp"
#include "types/path_walk.hpp"

#include <muster/snapshot.hpp>

namespace muster::detail {

namespace {

bool is_deeper(const Schema& schema, std::size_t levels) noexcept {
  return levels == 0 || (schema.element != nullptr && is_deeper(*schema.element, levels - 1)) ||
         std::ranges::any_of(schema.fields, [&](const SchemaField& field) {
           return is_deeper(*field.schema, levels - 1);
         });
}

} // namespace

FixedPart fixed_part(const RuntimeType& type, std::string_view path) {
  const PathWalk walk(type.schema(), path);
  FieldPlace place = walk.place(walk.schema());
  if (place.path) {
    walk.refuse(Errc::bad_argument, "lies in a container, and so has no fixed place");
  }
  return {&walk.schema(), std::move(place)};
}

// A type of that one field gives it a schema, and a value to fill.
FieldSpec FieldDefaults::with_default(const FieldSpec& spec,
                                      const std::function<void(ValueView::Mutable)>& fill) {
  const RuntimeType holder = RuntimeType::define({.name = spec.name_}, {spec});
  const RuntimeValue plain(holder);
  const auto filled = std::make_shared<RuntimeValue>(holder);
  fill(filled->at_mut(spec.name_));
  if (order_values(holder.schema(), TypeAccess::value(plain), TypeAccess::value(*filled)) == 0) {
    return spec;
  }
  FieldSpec made(spec.name_, holder);
  made.schema_ = holder.schema().fields[0].schema;
  made.initial_ = {filled, TypeAccess::value(*filled)};
  return made;
}

void require_shallow_type(const RuntimeType& type) {
  constexpr std::size_t deepest = 64;
  if (is_deeper(type.schema(), deepest)) {
    fail_limit({"define", type.name()}, deepest, "levels of nesting");
  }
}

void declare_and_adopt(World& world, const RuntimeType& type) {
  const Host& host = host_of(Handles::core(world), "declare");
  const bool has_heirs = !host.declarations.unknown.empty();
  const bool is_idle = host.core.depth == 0 && host.core.running_pipelines == 0;
  // Between the two steps, the world has two types of one name.
  if (!is_idle && !world.type(type.name()) &&
      std::ranges::count(host.declarations.unknown, type.name(), &RuntimeType::name) != 0) {
    fail(Errc::during_iteration, {"declare", type.name()},
         "a loaded save has values of this type, so its first use cannot be in a loop, hook or "
         "system; declare it before the load");
  }
  world.declare(type);
  has_heirs&& is_idle ? *adopt_types(world) : void();
}

Subscription subscribe_hook(World& world, const RuntimeType& type, HookMoment moment,
                            const std::function<void(Entity, Entity, const ValueView&)>& call) {
  const auto on_value = [call](Entity entity, const ValueView& value) { call(entity, {}, value); };
  switch (moment) {
  case HookMoment::add:
    return world.on_add(type, on_value);
  case HookMoment::set:
    return world.on_set(type, on_value);
  case HookMoment::remove:
    return world.on_remove(type, on_value);
  case HookMoment::link:
    return world.on_link(type, call);
  default:
    return world.on_unlink(type, call);
  }
}

Component& component_of(World& world, const RuntimeType& type, const char* call) {
  WorldCore& core = Handles::core(world);
  const ComponentInfo& info = declared_component(core, type, call);
  return host_of(core, call).store.component(info);
}

RowSpawner::RowSpawner(World& world, std::span<const RuntimeValue> values)
    : world_(world), host_(host_of(Handles::core(world), "spawn")), values_(values),
      is_queued_(host_.core.depth != 0 || host_.core.shared || host_.core.restricted),
      scope_(host_.core, "spawn"), bundle_(host_.memory) {
  std::vector<Component*> components;
  for (const RuntimeValue& value : values) {
    Component& component = component_of(world, value.type(), "spawn");
    if (std::ranges::count(components, &component) != 0) {
      fail(Errc::bad_argument, {"spawn", component.info.name}, "the type is given twice");
    }
    is_queued_ = is_queued_ || component.info.copy == nullptr; // `set` then says what is wrong.
    components.push_back(&component);
    sources_.push_back({component.info.copy, TypeAccess::value(value)});
  }
  if (is_queued_) {
    return;
  }
  std::vector<const Component*> all(components.begin(), components.end());
  if (const std::string reason = refusal_with_required(host_, all); !reason.empty()) {
    fail(Errc::forbidden, {"spawn"}, reason);
  }
  std::vector<Component*> in_table;
  std::ranges::copy_if(components, std::back_inserter(in_table), &Component::in_table);
  std::ranges::sort(in_table, {}, &Component::id);
  bundle_.archetype = &host_.store.archetype_of(in_table);
  bundle_.all_in_table = bundle_.plain_cells = false;
  for (Component* component : components) {
    bundle_.parts.push_back(
        {component, component->in_table(),
         static_cast<std::uint32_t>(bundle_.archetype->position_of(*component))});
  }
}

Entity RowSpawner::spawn() {
  if (is_queued_) {
    const Entity entity = world_.spawn();
    std::ranges::for_each(values_, [&](const RuntimeValue& value) { world_.set(entity, value); });
    return entity;
  }
  const Entity entity = host_.engine.reserve_entity();
  OnExit undo([&] { host_.engine.unmake(entity); });
  host_.engine.place(entity, bundle_, sources_.data());
  host_.engine.add_required(entity);
  undo.dismiss();
  host_.feed.end_call();
  return entity;
}

} // namespace muster::detail
