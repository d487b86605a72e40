#pragma once

#include <muster/systems/resource_params.hpp>
#include <muster/systems/tasks.hpp>
#include <muster/systems/time.hpp>
#include <muster/world/world.hpp>

#include <type_traits>

namespace muster::detail {

/// What the parameters of one system are made from. It lasts as long as the system. A parameter
/// calls one of the `take` functions, which is how the pipeline learns what the system reaches.
class SystemContext {
public:
  enum class Hook : std::uint8_t { execute, initialize, finalize };

  /// Says whose parameters come next.
  void begin_params(Hook hook) noexcept { hook_ = hook; }

  void take(const Use& use);
  template <class... Ds> void take(TypeList<Ds...> /*terms*/) {
    (take(use_of<Target<Ds>>(UseKind::component)), ...);
  }
  /// A use that orders systems, though the data is reached only at a barrier.
  void take_deferred(const Use& use);
  void take_world() noexcept;
  Route take_commands() noexcept;
  Recorder take_parallel_commands() noexcept;
  TaskRunner& take_tasks();
  EventCursor& take_cursor(const EventType& type);
  EventCursor& take_removals(const RemovalType& type);
  Window& take_window(const QueryKey& key);
  WatchState& take_watch(const QueryKey& key);
  /// Each takes the next of the options' queries or events. Error: bad_argument.
  RuntimeQuery take_runtime_query();
  RuntimeReader take_runtime_reader();
  RuntimeWriter take_runtime_writer();
  EventTail& take_log(const EventType& type);

  /// Error: missing_resource, naming the system.
  [[nodiscard]] ResourceBody& require_resource(UseKind kind, const ResourceKey& key) const;

  [[nodiscard]] WorldRef borrowed() const noexcept { return {*core, WorldRef::Borrowed{}}; }

  WorldCore* core;
  const Time* time;
  World* const* world;
  const bool* direct; ///< The system is running, and is not inside a parallel loop.

protected:
  SystemContext() = default;
  ~SystemContext() = default;

  Hook hook_ = Hook::execute;
};

/// Destroys the events that every reader has had.
void tidy_log(EventTail& tail) noexcept;

/// What a system keeps for a parameter, and how it gets the argument for a run.
template <class P> struct Param {
  static constexpr bool known = false;
};

template <class P> struct KeptParam {
  static constexpr bool known = true;
  P& get(const SystemContext& /*context*/) noexcept { return handle; }

  P handle;
};

template <> struct Param<Time> {
  static constexpr bool known = true;
  explicit Param(SystemContext& /*context*/) noexcept {}
  static const Time& get(const SystemContext& context) noexcept { return *context.time; }
};

template <> struct Param<World> {
  static constexpr bool known = true;
  explicit Param(SystemContext& context) noexcept { context.take_world(); }
  static World& get(const SystemContext& context) noexcept { return **context.world; }
};

template <> struct Param<Commands> : KeptParam<Commands> {
  explicit Param(SystemContext& context)
      : KeptParam{Handles::make<Commands>(context.take_commands())} {}
};

template <class... Entries>
struct Param<CommandsFor<Entries...>> : KeptParam<CommandsFor<Entries...>> {
  explicit Param(SystemContext& context)
      : Param::KeptParam{Handles::make<CommandsFor<Entries...>>(context.take_commands())} {
    (context.take_deferred(use_of<typename EntryTraits<Entries>::Type>(UseKind::component)), ...);
  }
};

template <> struct Param<ParallelCommands> : KeptParam<ParallelCommands> {
  explicit Param(SystemContext& context)
      : KeptParam{Handles::make<ParallelCommands>(context.take_parallel_commands())} {}
};

template <> struct Param<RuntimeQuery> : KeptParam<RuntimeQuery> {
  explicit Param(SystemContext& context) : KeptParam{context.take_runtime_query()} {}
};

template <> struct Param<RuntimeReader> : KeptParam<RuntimeReader> {
  explicit Param(SystemContext& context) : KeptParam{context.take_runtime_reader()} {}
};

template <> struct Param<RuntimeWriter> : KeptParam<RuntimeWriter> {
  explicit Param(SystemContext& context) : KeptParam{context.take_runtime_writer()} {}
};

template <> struct Param<Interner> : KeptParam<Interner> {
  explicit Param(SystemContext& context) : KeptParam{Handles::make<Interner>(context.borrowed())} {}
};

template <> struct Param<Tasks> : KeptParam<Tasks> {
  explicit Param(SystemContext& context) : KeptParam{Handles::make<Tasks>(context.take_tasks())} {}
};

template <class... Terms> struct Param<Query<Terms...>> : KeptParam<Query<Terms...>> {
  explicit Param(SystemContext& context)
      : Param::KeptParam{Handles::make<Query<Terms...>>(
            context.borrowed(), Census<Mentions<Terms...>>::windowed
                                    ? &context.take_window(query_key<Terms...>())
                                    : nullptr)} {
    context.take(UsedTerms<Terms...>{});
  }
};

template <class... Terms> struct Param<Watch<Terms...>> : KeptParam<Watch<Terms...>> {
  explicit Param(SystemContext& context)
      : Param::KeptParam{Handles::make<Watch<Terms...>>(
            context.borrowed(), context.take_watch(query_key<Terms...>()))} {
    context.take(WatchedTerms<Terms...>{});
  }
};

template <class T> struct Param<Removed<T>> : KeptParam<Removed<T>> {
  explicit Param(SystemContext& context)
      : Param::KeptParam{
            Handles::make<Removed<T>>(context.borrowed(), context.take_removals(removal_type<T>))} {
    context.take(TypeList<const T>{});
  }
};

template <class R> struct Param<LinksOf<R>> : KeptParam<LinksOf<R>> {
  explicit Param(SystemContext& context)
      : Param::KeptParam{Handles::make<LinksOf<R>>(*context.core)} {
    context.take(TypeList<R>{});
  }
};

template <class E> struct Param<Reader<E>> : KeptParam<Reader<E>> {
  explicit Param(SystemContext& context)
      : Param::KeptParam{
            Handles::make<Reader<E>>(context.borrowed(), context.take_cursor(event_type<E>))} {}
};

template <class E> struct Param<Writer<E>> {
  static constexpr bool known = true;
  explicit Param(SystemContext& context)
      : tail(&context.take_log(event_type<E>)),
        writer(Handles::make<Writer<E>>(*tail, *context.direct)) {}
  Writer<E>& get(const SystemContext& /*context*/) noexcept {
    tidy_log(*tail);
    return writer;
  }

  EventTail* tail;
  Writer<E> writer;
};

template <class Handle, class T, UseKind Kind, Literal Name> struct ResourceParam {
  static constexpr bool known = true;
  explicit ResourceParam(SystemContext& context) { context.take(use_of<T>(Kind, Name.view())); }
  Handle& get(const SystemContext& context) {
    using Plain = std::remove_const_t<T>;
    if (handle.operator->() == nullptr) [[unlikely]] {
      handle = Handles::make<Handle>(std::addressof(
          value_of<Plain>(context.require_resource(Kind, {&type_id<Plain>, Name.view()}))));
    }
    return handle;
  }

  Handle handle = Handles::make<Handle>(nullptr);
};

template <class T, Literal Name>
struct Param<Res<T, Name>> : ResourceParam<Res<T, Name>, T, UseKind::resource, Name> {
  using Param::ResourceParam::ResourceParam;
};

template <class T, Literal Name>
struct Param<Scoped<T, Name>> : ResourceParam<Scoped<T, Name>, T, UseKind::scoped, Name> {
  using Param::ResourceParam::ResourceParam;
};

} // namespace muster::detail
