#pragma once

#include <muster/world/commands.hpp>
#include <muster/world/query.hpp>
#include <muster/world/resources.hpp>
#include <muster/world/world.hpp>

#include <cstdint>
#include <type_traits>

namespace muster {

/// The pipeline's clock.
struct Time {
  float delta = 0;        ///< Seconds in this tick.
  double elapsed = 0;     ///< Seconds in all ticks so far, this one included.
  std::uint64_t tick = 0; ///< Counts from 0.
};

/// A system's pointer to a resource of the world. If there is none when the system is due to run,
/// the error is missing_resource.
template <detail::MaybeConst T> class Res {
public:
  T& operator*() const noexcept { return *value_; }
  T* operator->() const noexcept { return value_; }

private:
  friend struct detail::Handles;
  explicit Res(T* value) noexcept : value_(value) {}

  T* value_;
};

namespace detail {

/// What the parameters of one system are made from. It lasts as long as the system.
struct SystemContext {
  WorldCore* core;
  CommandQueue* queue;
  const Time* time;
  World* const* world;
};

/// Error: missing_resource, naming the system.
ResourceBody& require_resource(const SystemContext& context, const ResourceKey& key);

/// What a system keeps for a parameter, and how it gets the argument for a run.
template <class P> struct Param {
  static constexpr bool known = false;
};

template <> struct Param<Time> {
  static constexpr bool known = true;
  explicit Param(const SystemContext& /*context*/) noexcept {}
  static Time get(const SystemContext& context) noexcept { return *context.time; }
};

template <> struct Param<World> {
  static constexpr bool known = true;
  explicit Param(const SystemContext& /*context*/) noexcept {}
  static World& get(const SystemContext& context) noexcept { return **context.world; }
};

template <> struct Param<Commands> {
  static constexpr bool known = true;
  explicit Param(const SystemContext& context)
      : commands(Handles::make<Commands>(Route{context.core, context.queue})) {}
  Commands& get(const SystemContext& /*context*/) noexcept { return commands; }

  Commands commands;
};

template <class... Terms> struct Param<Query<Terms...>> {
  static constexpr bool known = true;
  explicit Param(const SystemContext& context)
      : query(Handles::make<Query<Terms...>>(*context.core, WorldRef::Borrowed{})) {}
  Query<Terms...>& get(const SystemContext& /*context*/) noexcept { return query; }

  Query<Terms...> query;
};

template <class T> struct Param<Res<T>> {
  static constexpr bool known = true;
  explicit Param(const SystemContext& /*context*/) noexcept {}
  Res<T>& get(const SystemContext& context) {
    using Plain = std::remove_const_t<T>;
    if (resource.operator->() == nullptr) [[unlikely]] {
      resource =
          Handles::make<Res<T>>(&value_of<Plain>(require_resource(context, {&type_id<Plain>, {}})));
    }
    return resource;
  }

  Res<T> resource = Handles::make<Res<T>>(nullptr);
};

} // namespace detail
} // namespace muster
