#pragma once

#include <muster/world/edits.hpp>
#include <muster/world/runtime_calls.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace muster {

class Pending;

namespace detail {

struct Handles;
struct JobContext;

/// Where the ParallelCommands of one system go.
struct Recorder {
  WorldCore* core;
  JobContext* job_context;
};

/// `entity` and `target`, if not null, stand in for those of the request.
Pending record_after_stage(Recorder recorder, Request request, const Pending* entity = nullptr,
                           const Pending* target = nullptr);
/// Error: limit, for more entities than a world can hold.
std::size_t checked_count(const WorldCore& core, std::size_t count);

} // namespace detail

/// An entity that ParallelCommands will make. They accept it in place of an Entity until the end
/// of the stage; after that it is a bad_argument error.
class Pending {
public:
  Pending() = default;

private:
  friend Pending detail::record_after_stage(detail::Recorder, detail::Request, const Pending*,
                                            const Pending*);
  Pending(const detail::WorldCore* core, std::uint64_t batch, const Entity* made) noexcept
      : core_(core), batch_(batch), made_(made) {}

  const detail::WorldCore* core_ = nullptr;
  std::uint64_t batch_ = 0;
  const Entity* made_ = nullptr;
};

namespace detail {

struct EntityOrPending {
  EntityOrPending(Entity known) noexcept : entity(known) {}
  EntityOrPending(const Pending& future) noexcept : pending(&future) {}

  Entity entity;
  const Pending* pending = nullptr;
};

} // namespace detail

/// The calls of Commands without its barrier, and usable inside par_each. They are applied at the
/// end of the stage, in the order of the systems, and within a parallel loop of its rows.
class ParallelCommands {
  using Edit = detail::Edit;
  using Target = detail::EntityOrPending;

public:
  template <detail::StorableArg... Args> Pending spawn(Args&&... values) const {
    const std::array<detail::Value, sizeof...(Args)> erased{detail::value_of<Args>(values)...};
    return record_after_stage(recorder_,
                              {.edit = Edit::spawn,
                               .values = erased.data(),
                               .bundle = &detail::checked_bundle<std::remove_cvref_t<Args>...>()});
  }
  /// Each of these counts as `count` calls of spawn.
  template <class... Ts>
    requires detail::SharedValues<Ts...>
  std::vector<Pending> spawn_many(std::size_t count, const Ts&... values) const {
    return spawn_many(count, [&](std::size_t /*row*/) { return std::tie(values...); });
  }
  template <detail::RowInitialiser F>
  std::vector<Pending> spawn_many(std::size_t count, F&& initialise) const {
    std::vector<Pending> made(detail::checked_count(*recorder_.core, count));
    for (std::size_t row = 0; row < count; ++row) {
      made[row] =
          std::apply([this]<class... Args>(
                         Args&&... values) { return this->spawn(std::forward<Args>(values)...); },
                     initialise(std::size_t{row}));
    }
    return made;
  }
  Pending clone(Target entity) const { return record(Edit::clone, entity); }
  Pending instantiate(Target prefab) const { return record(Edit::instantiate, prefab); }
  std::vector<Pending> instantiate_many(std::size_t count, Target prefab) const {
    std::vector<Pending> made(detail::checked_count(*recorder_.core, count));
    for (Pending& copy : made) {
      copy = instantiate(prefab);
    }
    return made;
  }
  void make_prefab(Target root) const { record(Edit::make_prefab, root); }
  void destroy(Target entity) const { record(Edit::destroy, entity); }
  void destroy_later(Target entity) const { record(Edit::destroy_later, entity); }

  template <detail::DefaultStorable T> void add(Target entity) const {
    record(Edit::add, entity, &detail::component_info<T>, &detail::default_value<T>);
  }
  template <detail::StorableArg Arg> void set(Target entity, Arg&& value) const {
    const detail::Value erased = detail::value_of<Arg>(value);
    record(Edit::set, entity, &detail::component_info<std::remove_cvref_t<Arg>>, &erased);
  }
  template <detail::Storable T> void remove(Target entity) const {
    record(Edit::remove, entity, &detail::component_info<detail::Presence<T>>);
  }
  template <detail::Storable T> void enable(Target entity, bool on) const {
    record(on ? Edit::enable : Edit::disable, entity, &detail::component_info<detail::Presence<T>>);
  }
  void enable(Target entity, bool on) const { record(on ? Edit::enable : Edit::disable, entity); }

  void add(Target entity, const RuntimeType& type) const {
    record_runtime(Edit::add, entity, type, nullptr);
  }
  void set(Target entity, const RuntimeValue& value) const {
    record_runtime(Edit::set, entity, value.type(), detail::TypeAccess::value(value));
  }
  void remove(Target entity, const RuntimeType& type) const {
    record_runtime(Edit::remove, entity, type, nullptr);
  }

  template <detail::DefaultLink R> void link(Target from, Target to) const {
    record_link<R>(Edit::link, from, to, detail::default_value<R>);
  }
  template <detail::LinkType R> void link(Target from, Target to, const R& value) const {
    record_link<R>(Edit::relink, from, to, detail::value_of<const R&>(value));
  }
  template <detail::LinkType R> void link(Target from, Target to, R&& value) const {
    record_link<R>(Edit::relink, from, to, detail::value_of<R>(value));
  }
  template <detail::LinkType R> void unlink(Target from, Target to) const {
    record_after_stage(recorder_,
                       detail::link_request<R>(Edit::unlink, from.entity, to.entity, nullptr),
                       from.pending, to.pending);
  }

private:
  friend struct detail::Handles;
  explicit ParallelCommands(detail::Recorder recorder) noexcept : recorder_(recorder) {}

  Pending record(Edit edit, Target target, const detail::ComponentInfo* type = nullptr,
                 const detail::Value* value = nullptr) const {
    return record_after_stage(
        recorder_, {.edit = edit, .entity = target.entity, .type = type, .values = value},
        target.pending);
  }

  template <class R>
  void record_link(Edit edit, Target from, Target to, const detail::Value& value) const {
    record_after_stage(recorder_, detail::link_request<R>(edit, from.entity, to.entity, &value),
                       from.pending, to.pending);
  }

  void record_runtime(Edit edit, Target target, const RuntimeType& type, const void* source) const {
    detail::Value value;
    record_after_stage(
        recorder_,
        detail::runtime_request(*recorder_.core, edit, target.entity, type, source, value),
        target.pending);
  }

  [[nodiscard]] const detail::WorldCore* core() const noexcept { return recorder_.core; }
  template <Edit Kind, class T> void batch(const detail::Request& request) const {
    record_after_stage(recorder_, request);
  }

  detail::Recorder recorder_;
};

} // namespace muster
