#pragma once

#include <muster/edits/counted_ref.hpp>
#include <muster/edits/entitlements.hpp>
#include <muster/observers/subscription.hpp>
#include <muster/query/chunk_view.hpp>
#include <muster/query/lookup_loop.hpp>
#include <muster/query/row_loop.hpp>
#include <muster/query/sorted_loop.hpp>
#include <muster/query/terms.hpp>
#include <muster/relations/tree_loop.hpp>
#include <muster/world/commands.hpp>
#include <muster/world/commands_for.hpp>
#include <muster/world/declarations.hpp>
#include <muster/world/parallel_commands.hpp>
#include <muster/world/parallel_loop.hpp>
#include <muster/world/query_iterator.hpp>
#include <muster/world/query_support.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace muster {
namespace detail {

template <class T> inline constexpr bool is_commands_for = false;
template <class... Ts> inline constexpr bool is_commands_for<CommandsFor<Ts...>> = true;

template <class T>
concept CommandSink =
    std::same_as<T, Commands> || std::same_as<T, ParallelCommands> || is_commands_for<T>;

template <int Number> struct Absent {};

} // namespace detail

/// A cheap handle to the entities that match the terms. It follows its world through moves, and
/// answers as disposed after the world's end, as does one that is default-constructed.
///
/// Structural calls made inside a loop are queued until the outermost loop ends.
template <detail::Term... Terms> class Query {
  using Data = detail::DataTerms<Terms...>;
  using Loop = detail::RowLoopFor<Data>;
  using Allowed = detail::Grants<Data>;
  using Census = detail::Census<detail::Mentions<Terms...>>;
  using Marks = detail::Visit::Marks;
  static constexpr std::size_t link_count = Census::template count<detail::Role::linked_to>();
  static constexpr bool narrowed = Census::windowed || Census::joined || link_count != 0;
  static constexpr detail::Writes writes = detail::writes_of<Terms...>();

public:
  using Chunk = detail::ChunkView<Data>;

  Query() = default;

  /// Calls `f([Entity,] data terms...)` for each match, with the result of a plain serial loop.
  template <detail::Callable F> void each(F&& f) const {
    if constexpr (fits<F>()) {
      detail::Scope scope(checked("each"), "each");
      Loop::run(visit().plan(), std::forward<F>(f));
      scope.close();
    }
  }

  /// Like each, for those of `entities` that match, in their order and once for each mention. It
  /// marks only the rows that it visits. The handles must not change during the loop.
  template <detail::Callable F> void each_of(std::span<const Entity> entities, F&& f) const {
    if constexpr (has_only_own_data() && fits<F>()) {
      detail::Scope scope(checked("each_of"), "each_of");
      {
        const detail::Visit rows(world_->directory, *plan_, {}, writes, Marks::on_request);
        if constexpr (narrowed) {
          const detail::Scratch scratch(*world_);
          detail::run_lookups(Loop{}, rows,
                              detail::keep_matches(*plan_, narrowing(), entities, scratch.memory()),
                              f);
        } else {
          detail::run_lookups(Loop{}, rows, entities, f);
        }
      }
      scope.close();
    }
  }

  /// Like each, but skips entities that were destroyed, by a cascade too, or disabled earlier in
  /// the loop.
  template <detail::Callable F> void each_flexible(F&& f) const {
    if constexpr (fits<F>()) {
      detail::Scope scope(checked("each_flexible"), "each_flexible");
      run_flexible(Data{}, f);
      scope.close();
    }
  }

  /// Like each, in ascending order of what `key` returns. `key` takes the same arguments as `f`,
  /// and is called once for each match. Equal keys keep the order of each.
  template <detail::Callable Key, detail::Callable F> void each_sorted(Key&& key, F&& f) const {
    if constexpr (visits_once() && fits<Key>() && fits<F>()) {
      detail::Scope scope(checked("each_sorted"), "each_sorted");
      detail::run_sorted(Data{}, *visit().plan(), detail::Scratch(*world_).memory(), key, f);
      scope.close();
    }
  }

  /// Calls `f(Chunk)` for each contiguous run of matches. A run ends where an Optional comes or
  /// goes, and a sparse data term gives runs of one.
  template <detail::Callable F> void each_chunk(F&& f) const {
    constexpr bool takes_chunk = std::is_invocable_v<F&, Chunk&>;
    static_assert(takes_chunk, "muster: each_chunk's callback must take the query's Chunk");
    if constexpr (has_only_own_data() && takes_chunk) {
      detail::Scope scope(checked("each_chunk"), "each_chunk");
      {
        const detail::Visit rows = visit(Marks::on_request);
        using Plain = std::remove_reference_t<F>;
        detail::run_best_copy<&Loop::template run_chunks<Chunk, Plain>,
                              &Loop::template sample_chunk<Chunk, Plain>>(&rows, f);
      }
      scope.close();
    }
  }

  /// Like each, with every entity after its ancestors by ChildOf. After the data terms, `f` takes a
  /// `const P*` for each of `Parents`: the parent's value, match or not, or null.
  template <detail::MaybeConst... Parents, detail::Callable F>
  void each_parents_first(F&& f) const {
    using Tree = detail::TreeLoop<Data, detail::TypeList<std::remove_const_t<Parents>...>>;
    constexpr bool declared = (Allowed::template reads<std::remove_const_t<Parents>> && ...);
    static_assert(declared, "muster: a parent's component must be among the query's data terms");
    static_assert(Tree::template fits<F>,
                  "muster: each_parents_first's callback must take an optional Entity, the data "
                  "terms, and a pointer to const for each of the parent's components");
    if constexpr (has_only_own_data() && declared && Tree::template fits<F>) {
      detail::Scope scope(checked("each_parents_first"), "each_parents_first");
      Tree::run(*world_, *visit().plan(), f);
      scope.close();
    }
  }

  /// Like each, split among the world's threads. `f` may write its own row, and read whatever no
  /// row's call writes. Structural calls and events take effect as if made in the order of the
  /// rows; only ParallelCommands can spawn. If `f` throws, its job ends and the others finish.
  template <detail::Callable F>
  void par_each(const F& f, const ParallelOptions& options = {}) const {
    if constexpr (fits_parallel<F>()) {
      detail::Scope scope(checked("par_each"), "par_each");
      detail::run_parallel<Loop, std::decay_t<F>>(
          detail::SplitLoop(*world_, *visit().plan(), safe_options(options)), f);
      scope.close();
    }
  }

  /// Folds what `f` returns for each match into `initial`, with `combine(T, T)`: by default `+`.
  /// It runs like par_each. Values are combined in the order of the rows, in groups that depend
  /// on their number and the grain alone, so a float sum is the same on any number of threads.
  template <std::movable T, detail::Callable F, detail::Callable Combine = detail::Plus>
  [[nodiscard]] T par_reduce(T initial, const F& f, const Combine& combine = {},
                             const ParallelOptions& options = {}) const {
    if constexpr (fits_parallel<F>()) {
      detail::Scope scope(checked("par_reduce"), "par_reduce");
      initial = detail::run_reduction<Loop, T, std::decay_t<F>>(
          detail::SplitLoop(*world_, *visit().plan(), safe_options(options)), std::move(initial), f,
          combine);
      scope.close();
    }
    return initial;
  }

  /// For `for (auto [entity, data terms...] : query)`.
  [[nodiscard]] detail::QueryIterator<Data> begin() const {
    static_assert(visits_once());
    checked("begin");
    return {world_, plan_, narrowing(), writes};
  }
  [[nodiscard]] detail::QueryEnd end() const noexcept { return {}; }

  /// How many entities each would visit.
  [[nodiscard]] std::size_t count() const {
    return world_->disposed ? 0 : detail::count_matches(*detail::Visit(*plan_, narrowing()).plan());
  }
  [[nodiscard]] MUSTER_INLINE bool contains(Entity entity) const noexcept(!Census::joined) {
    if constexpr (!narrowed && Census::template count<detail::Role::any_of>() == 0) {
      const detail::Directory& directory = world_->directory;
      if (directory.is_in_plain_view(entity)) [[likely]] {
        return detail::has_mentioned(directory, entity, detail::Mentions<Terms...>{});
      }
    }
    return !world_->disposed && detail::query_contains(*plan_, narrowing(), entity);
  }
  /// The matches, in the order of each.
  [[nodiscard]] std::vector<Entity> entities() const {
    if (world_->disposed) {
      detail::fail_disposed("entities");
    }
    return detail::query_entities(*detail::Visit(*plan_, narrowing()).plan());
  }

  /// Opens a new window for Added and Changed, which the query's copies share. Before the first,
  /// everything counts as added. A system's queries advance after each of its runs.
  void advance() const {
    if constexpr (Census::windowed) {
      detail::advance_window(checked("advance"), window_.get());
    }
  }
  /// A copy with a target for each LinkedTo term. Without one, the query matches nothing.
  template <std::convertible_to<Entity>... Targets>
    requires(link_count != 0 && sizeof...(Targets) == link_count)
  [[nodiscard]] Query to(Targets... targets) const {
    Query aimed = *this;
    aimed.targets_ = {Entity(targets)...};
    return aimed;
  }

  /// A data term's value on any entity, match or not. Errors: dead_entity, missing_component.
  template <detail::Storable T>
  [[nodiscard]] MUSTER_INLINE detail::Readable<T> get(Entity entity) const {
    static_assert(Allowed::template reads<T>,
                  "muster: get<T> needs T, const T or Optional<T> among the query's terms");
    return detail::checked_value<const T>(checked<detail::TypeList<const T>>("get"), entity, "get");
  }
  /// It counts as a change, unless the term is Unmarked<T>.
  template <detail::Storable T>
  [[nodiscard]] MUSTER_INLINE detail::Writable<T> get_mut(Entity entity) const {
    static_assert(Allowed::template writes<T>,
                  "muster: get_mut<T> needs T among the query's terms, without const");
    return detail::checked_value<T>(checked<detail::TypeList<T>>("get_mut"), entity, "get_mut",
                                    marks<T>());
  }
  /// Like get and get_mut, but null if the entity is dead or has no T.
  template <detail::Storable T> [[nodiscard]] MUSTER_INLINE const T* try_get(Entity entity) const {
    static_assert(Allowed::template reads<T>,
                  "muster: try_get<T> needs T, const T or Optional<T> among the query's terms");
    detail::require_address<T>();
    return checked<detail::TypeList<const T>>("try_get").directory.template find<T>(entity);
  }
  template <detail::Storable T> [[nodiscard]] MUSTER_INLINE T* try_get_mut(Entity entity) const {
    static_assert(Allowed::template writes<T>,
                  "muster: try_get_mut<T> needs T among the query's terms, without const");
    detail::require_address<T>();
    return checked<detail::TypeList<T>>("try_get_mut")
        .directory.template find_mut<T>(entity, marks<T>());
  }
  /// As World's, for a component or link type that a term outside the joins names.
  template <detail::Storable T> [[nodiscard]] MUSTER_INLINE bool has(Entity entity) const {
    static_assert(detail::is_mentioned<detail::Presence<T>>(detail::Mentions<Terms...>{}),
                  "muster: has<T> needs a term of the query that names T, outside its joins");
    return world_->directory.has<detail::Presence<T>>(entity);
  }
  [[nodiscard]] bool alive(Entity entity) const noexcept {
    return world_->directory.entities.locate(entity).alive();
  }

  /// As World's, for a data term.
  template <detail::Storable T> [[nodiscard]] detail::EntityRange referrers(Entity to) const {
    return find_referrers<T>({}, to);
  }
  template <auto Member>
    requires detail::FieldPointer<Member>
  [[nodiscard]] detail::EntityRange referrers(Entity to) const {
    return find_referrers<detail::OwnerOf<Member>>(detail::member_offset<Member>, to);
  }

  /// `f(Entity)` runs after a call has made an entity start, or stop, matching.
  template <detail::Callable F> Subscription on_enter(F&& f) const {
    return subscribe(detail::HookKind::enter, "on_enter", std::forward<F>(f));
  }
  template <detail::Callable F> Subscription on_exit(F&& f) const {
    return subscribe(detail::HookKind::exit, "on_exit", std::forward<F>(f));
  }

  // Batch edits do to every match what the call of World does to one entity. A queued one takes
  // the entities that match at its turn, or with change, LinkedTo or join terms, at the call. The
  // query of a system or of a const World needs Commands, or the error is `undeclared`.

  template <detail::DefaultStorable T> void add_all() const { add_all<T>(direct<T>("add_all")); }
  template <detail::DefaultStorable T, detail::CommandSink C>
  void add_all(const C& commands) const {
    edit<detail::Verb::add, T>(commands, "add_all", &detail::default_value<T>);
  }
  template <detail::CopyableStorable T> void set_all(const T& value) const {
    set_all(direct<T>("set_all"), value);
  }
  template <detail::CopyableStorable T, detail::CommandSink C>
  void set_all(const C& commands, const T& value) const {
    const detail::Value erased = detail::value_of<const T&>(value);
    edit<detail::Verb::set, T>(commands, "set_all", &erased);
  }
  template <detail::Storable T> void remove_all() const { remove_all<T>(direct<T>("remove_all")); }
  template <detail::Storable T, detail::CommandSink C> void remove_all(const C& commands) const {
    edit<detail::Verb::remove, detail::Presence<T>>(commands, "remove_all");
  }
  /// Matches that have no T are left alone.
  template <detail::Storable T> void enable_all(bool on) const {
    enable_all<T>(direct<T>("enable_all"), on);
  }
  template <detail::Storable T, detail::CommandSink C>
  void enable_all(const C& commands, bool on) const {
    edit<detail::Verb::enable, detail::Presence<T>>(
        commands, "enable_all", nullptr, on ? detail::Verb::enable : detail::Verb::disable);
  }
  void destroy_all() const { destroy_all(direct<>("destroy_all")); }
  template <detail::CommandSink C> void destroy_all(const C& commands) const {
    edit<detail::Verb::destroy, void>(commands, "destroy_all");
  }

private:
  friend struct detail::Handles;

  explicit Query(detail::WorldCore& core) : Query(detail::WorldRef(core), nullptr) {
    if constexpr (Census::windowed) {
      window_ = {world_, detail::open_window(core, detail::query_key<Terms...>())};
    }
  }
  Query(detail::WorldCore& core, detail::OfConstWorld /*tag*/) : Query(core) {
    of_const_world_ = true;
  }
  Query(const detail::WorldRef& world, [[maybe_unused]] detail::Window* window)
      : world_(world), plan_(&detail::plan_query(*world, detail::query_key<Terms...>())) {
    // In the class itself, a failure would make clang report each later use as well.
    static_assert(Allowed::distinct, "muster: a query takes one data term for each component type");
    if constexpr (Census::windowed) {
      window_ = window != nullptr ? decltype(window_)(world_, *window) : decltype(window_)();
    }
  }

  [[nodiscard]] MUSTER_INLINE detail::Narrowing narrowing() const noexcept {
    detail::Narrowing by{.joined = Census::joined};
    if constexpr (Census::windowed) {
      by.window = window_.get();
    }
    if constexpr (link_count != 0) {
      by.targets = targets_.data();
    }
    return by;
  }
  [[nodiscard]] detail::QueryRows rows() const noexcept {
    return {&*world_, plan_, narrowing(), writes};
  }
  [[nodiscard]] MUSTER_INLINE detail::Visit visit(Marks marks = Marks::all_rows) const {
    return {world_->directory, *plan_, narrowing(), writes, marks};
  }

  template <class F> Subscription subscribe(detail::HookKind kind, const char* call, F&& f) const {
    static_assert(
        !narrowed,
        "muster: a query with change, LinkedTo or join terms has no hooks; use a Watch or on_link");
    return detail::subscribe_to_query(*world_, {kind, nullptr, plan_}, call, std::forward<F>(f));
  }

  template <class T>
  [[nodiscard]] detail::EntityRange find_referrers(std::optional<std::size_t> offset,
                                                   Entity to) const {
    static_assert(Allowed::template reads<T>,
                  "muster: referrers needs the component among the query's data terms");
    return detail::referrers_of(checked<detail::TypeList<const T>>("referrers"),
                                &detail::component_info<T>, offset, to);
  }

  /// Whether writing a data term counts as a change.
  template <class T> static constexpr bool marks() noexcept {
    return (writes.marked & detail::bit_of(Allowed::template position<T>())) != 0;
  }

  static constexpr bool has_only_own_data() {
    static_assert(!Allowed::joins,
                  "muster: each_of, each_chunk and each_parents_first take no data "
                  "from a join; put its components in With");
    return !Allowed::joins;
  }
  static constexpr bool visits_once() {
    static_assert(!Allowed::repeats,
                  "muster: a query with Link has no range loop or each_sorted; use each");
    return !Allowed::repeats;
  }

  template <class F> static constexpr bool fits() {
    static_assert(Loop::template fits<F>,
                  "muster: the callback must take an optional Entity and then the query's data "
                  "terms in order: T& for T, const T& for const T, a pointer for Optional");
    return Loop::template fits<F>;
  }

  static constexpr ParallelOptions safe_options(ParallelOptions options) noexcept {
    options.grain = Allowed::joins_own_writes && options.grain != 0 ? SIZE_MAX : options.grain;
    return options;
  }
  template <class F> static constexpr bool fits_parallel() {
    static_assert(!Allowed::writes_twice,
                  "muster: both ends of a symmetric link have one value, so "
                  "a parallel loop needs Link<const R>");
    if constexpr (fits<F>()) {
      static_assert(
          Loop::template fits<const F>,
          "muster: a parallel callback runs on several threads at once, so it cannot be mutable");
    }
    return Loop::template fits<const F>;
  }

  template <class... Ds, class F> void run_flexible(detail::TypeList<Ds...> /*terms*/, F& f) const {
    const detail::Visit rows = visit(Marks::on_request);
    const detail::FlexibleLoop loop(*world_, *plan_);
    auto unless_skipped = [&](Entity entity, detail::Argument<Ds>... arguments) {
      if (!loop.skips(entity)) {
        rows.mark(entity);
        Loop::call(f, entity, arguments...);
      }
    };
    Loop::run_plain(rows.plan(), unless_skipped);
  }

  /// The world. A system may use a query that is not its own parameter within its entitlements.
  template <class Used = detail::UsedTerms<Terms...>>
  MUSTER_INLINE detail::WorldCore& checked(const char* call) const {
    if (MUSTER_CHECKS_USES && world_.listed()) {
      detail::check_terms(*world_, call, Used{});
    }
    return *world_;
  }

  /// Commands that go straight to the world.
  template <class... Ts> [[nodiscard]] Commands direct(const char* call) const {
    const detail::Route route = detail::direct_route(world_, of_const_world_, call);
    detail::check_edit<Ts...>(*world_, call);
    return detail::Handles::make<Commands>(route);
  }
  template <detail::Verb Kind, class T, class C>
  void edit(const C& commands, const char* call, const detail::Value* value = nullptr,
            detail::Verb verb = Kind) const {
    detail::require_same_world(world_, detail::Handles::world_of(commands), call);
    detail::Edit batch{.verb = verb,
                       .is_batch = true,
                       .entity{},
                       .value = value != nullptr ? *value : detail::Value{},
                       .plan = plan_};
    if constexpr (!std::is_void_v<T>) {
      batch.subject = &detail::component_info<T>;
    }
    if constexpr (narrowed) {
      detail::Scope scope(*world_, call);
      const auto send = [](const void* sink, const detail::Edit& one) {
        detail::Handles::batch<Kind, T>(*static_cast<const C*>(sink), one);
      };
      detail::edit_each(*world_, *detail::Visit(*plan_, narrowing()).plan(), batch, send,
                        &commands);
      scope.close();
    } else {
      detail::Handles::batch<Kind, T>(commands, batch);
    }
  }

  detail::WorldRef world_;
  detail::QueryPlan* plan_ = nullptr;
  bool of_const_world_ = false;
  [[no_unique_address]] std::conditional_t<Census::windowed, detail::CountedRef<detail::Window>,
                                           detail::Absent<0>> window_{};
  [[no_unique_address]] std::conditional_t<link_count != 0, std::array<Entity, link_count>,
                                           detail::Absent<1>> targets_{};
};

} // namespace muster
