#include <muster/world/runtime_calls.hpp>

#include "storage/cells.hpp"
#include "world/state.hpp"

#include <muster/world/query_support.hpp>

namespace muster {

namespace detail {

namespace {

// Only a declared definition is kept alive by the world, so an equal one will not do.
Component& declared_or_fail(const WorldCore& core, const RuntimeType& type, const char* call) {
  const ComponentInfo& info = *TypeAccess::info(type).component;
  Component* component = core.directory.known(info);
  if (component == nullptr || component->schema == nullptr) [[unlikely]] {
    if (core.disposed) {
      fail_disposed(call);
    }
    fail(Errc::undeclared, {call, info.name},
         "this world does not know the type; call declare first");
  }
  return *component;
}

const Column& column_or_fail(const WorldCore& core, const Component& component, Location location,
                             Entity entity, const char* call) {
  const Column* column = component.columns.find(location.chunk());
  if (column == nullptr || !column->holds(location.row()) || component.links) [[unlikely]] {
    fail_get(core, component.info, entity, call);
  }
  return *column;
}

} // namespace

const ComponentInfo& declared_component(WorldCore& core, const RuntimeType& type,
                                        const char* call) {
  if (declared_or_fail(core, type, call).links) {
    fail(Errc::bad_argument, {call, type.name()}, "a link type is no component");
  }
  return *TypeAccess::info(type).component;
}

Edit runtime_edit(WorldCore& core, Verb verb, Entity entity, const RuntimeType& type,
                  const void* source) {
  const ComponentInfo& info = declared_component(core, type, name_of(verb));
  if (verb != Verb::add) {
    return entity_edit(verb, entity, &info, {info.copy, const_cast<void*>(source)});
  }
  if (info.make == nullptr) {
    fail(Errc::bad_argument, {"add", info.name, entity}, "the type has no default constructor");
  }
  return entity_edit(verb, entity, &info, *info.make);
}

RuntimeValue copy_component(WorldCore& core, const RuntimeType& type, Entity entity) {
  const Location location = core.directory.entities.locate(entity);
  const Column& column =
      column_or_fail(core, declared_or_fail(core, type, "get"), location, entity, "get");
  return TypeAccess::copy(type, WholeValue(column, location.row()).get());
}

void* field_address(const WorldCore& core, const RuntimeType& type, FieldPlace place, Entity entity,
                    bool writes) {
  const char* call = writes ? "get_mut" : "get";
  const Component& component = declared_or_fail(core, type, call);
  const Location location = core.directory.entities.locate(entity);
  const Column& column = column_or_fail(core, component, location, entity, call);
  if (component.info.split != nullptr && place.outer_size == component.info.size &&
      component.info.split->fields.size() > 1) {
    fail(Errc::bad_argument, {call, type.name(), entity},
         "with Layout::fields only a field has an address");
  }
  if (writes) {
    static_cast<void>(core.directory.find_mut(component, entity, true));
  }
  if (component.info.split != nullptr) {
    return column.split_row(location.row()).part(place.outer_offset, place.outer_size) +
           place.inner_offset;
  }
  return static_cast<std::byte*>(component.value_in(column, location.row())) + place.outer_offset +
         place.inner_offset;
}

const EventType& event_type_of(WorldCore& core, const RuntimeType& type, const char* call) {
  declared_or_fail(core, type, call);
  const EventType* events = TypeAccess::info(type).event;
  if (events == nullptr) {
    fail(Errc::not_copyable, {call, type.name()},
         "events that cannot be copied need Reader<E> and Writer<E>");
  }
  return *events;
}

void emit_record(WorldCore& core, const RuntimeValue& event) {
  const EventType& type = event_type_of(core, event.type(), "emit");
  EventTail* tail = core.event_logs.find(type);
  tail = tail != nullptr ? tail : find_event_log(core, type);
  if (tail == nullptr) {
    return;
  }
  const ComponentInfo& info = TypeAccess::info(event.type()).component->value_type();
  const Value value{info.copy, TypeAccess::value(event)};
  if (core.shared && sends_from_job(*tail)) {
    record_event(*tail, value);
    return;
  }
  const Scratch scratch(core);
  void* copy = scratch.memory().allocate(info.size, info.alignment);
  value.construct_at(copy);
  const OnExit end([&] { info.destroy(copy); });
  type.deliver(type, *tail, copy);
}

} // namespace detail

void RuntimeWriter::emit(const RuntimeValue& event) const {
  if (event.type().name() != type_->name) {
    detail::fail(Errc::type_conflict, {"emit", event.type().name()},
                 "this writer is for " + std::string(type_->name));
  }
  detail::emit_record(*core_, event);
}

} // namespace muster
