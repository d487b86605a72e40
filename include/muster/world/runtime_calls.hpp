#pragma once

#include <muster/events/events.hpp>
#include <muster/observers/subscription.hpp>
#include <muster/types/type.hpp>
#include <muster/world/edits.hpp>

#include <vector>

// The calls that take a RuntimeType in place of a template argument. Each has the error
// `undeclared`.

namespace muster {

namespace detail {

void declare(WorldCore& core, const RuntimeType& type, bool unknown = false);
RuntimeType find_type(const WorldCore& core, std::string_view name);
std::vector<RuntimeType> list_types(const WorldCore& core);

/// The edit for an add, a remove, or a set of the value at `source`.
Edit runtime_edit(WorldCore& core, Verb verb, Entity entity, const RuntimeType& type,
                  const void* source);

inline void edit_by_type(Route route, Verb verb, Entity entity, const RuntimeType& type,
                         const void* source = nullptr) {
  submit(route, runtime_edit(*route.core, verb, entity, type, source));
}

// Errors: dead_entity, missing_component.
RuntimeValue copy_component(WorldCore& core, const RuntimeType& type, Entity entity);
void* field_address(const WorldCore& core, const RuntimeType& type, FieldPlace place, Entity entity,
                    bool writes);

void emit_record(WorldCore& core, const RuntimeValue& event);
const EventType& event_type_of(WorldCore& core, const RuntimeType& type, const char* call);
const ComponentInfo& declared_component(WorldCore& core, const RuntimeType& type, const char* call);

MUSTER_INLINE void check_type_use(WorldCore& core, const RuntimeType& type, UseKind kind,
                                  bool writes, const char* call) {
  if (MUSTER_CHECKS_USES && core.restricted) [[unlikely]] {
    require_use(core, {TypeAccess::info(type).subject, kind, writes}, call);
  }
}

template <class F>
Subscription subscribe_to_type(WorldCore& core, HookKind kind, const char* call,
                               const RuntimeType& type, F&& f) {
  return subscribe(core, {kind, &declared_component(core, type, call)}, call,
                   [hook = std::forward<F>(f), schema = &type.schema()](Entity entity,
                                                                        const void* value) mutable {
                     hook(Entity{entity}, ValueView(*schema, value));
                   });
}

/// A range of ValueView over events that lie side by side.
class ValueViews {
public:
  struct Iterator {
    using value_type = ValueView;
    using difference_type = std::ptrdiff_t;

    ValueView operator*() const noexcept { return {*schema, place}; }
    Iterator& operator++() noexcept {
      place += schema->size;
      return *this;
    }
    Iterator operator++(int) noexcept {
      return {schema, std::exchange(place, place + schema->size)};
    }
    friend bool operator==(const Iterator&, const Iterator&) noexcept = default;

    const Schema* schema = nullptr;
    const std::byte* place = nullptr;
  };

  ValueViews(const Schema* schema, EventSlots slots) noexcept
      : schema_(schema), first_(static_cast<const std::byte*>(slots.first)), count_(slots.count) {}

  [[nodiscard]] std::size_t size() const noexcept { return count_; }
  [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
  [[nodiscard]] Iterator begin() const noexcept { return {schema_, first_}; }
  [[nodiscard]] Iterator end() const noexcept {
    return {schema_, first_ + (count_ * schema_->size)};
  }
  ValueView operator[](std::size_t at) const noexcept {
    return {*schema_, first_ + (at * schema_->size)};
  }

private:
  const Schema* schema_;
  const std::byte* first_;
  std::size_t count_;
};

} // namespace detail

/// A Reader for a RuntimeType.
class RuntimeReader {
public:
  RuntimeReader() = default;

  /// A range of ValueView, valid until the next read.
  detail::ValueViews read() const { return {schema_, detail::read_events(cursor_.get())}; }
  [[nodiscard]] std::uint64_t dropped() const noexcept {
    return detail::count_dropped(cursor_.get());
  }

private:
  friend struct detail::Handles;
  RuntimeReader(const detail::WorldRef& world, detail::EventCursor& cursor,
                const Schema& schema) noexcept
      : cursor_(world, cursor), schema_(&schema) {}

  detail::CountedRef<detail::EventCursor> cursor_;
  const Schema* schema_ = nullptr;
};

/// A Writer for a RuntimeType.
class RuntimeWriter {
public:
  /// Error: type_conflict, for a record of another type.
  void emit(const RuntimeValue& event) const;

private:
  friend struct detail::Handles;
  RuntimeWriter(detail::WorldCore& core, const detail::EventType& type) noexcept
      : core_(&core), type_(&type) {}

  detail::WorldCore* core_;
  const detail::EventType* type_;
};

} // namespace muster
