#pragma once

#include <muster/query/chunk_view.hpp>
#include <muster/query/row_loop.hpp>
#include <muster/query/sorted_loop.hpp>
#include <muster/query/terms.hpp>
#include <muster/world/commands.hpp>
#include <muster/world/query_iterator.hpp>
#include <muster/world/query_support.hpp>
#include <muster/world/subscription.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace muster {

/// A cheap handle to the entities that match the terms. It follows its world through moves, and
/// answers as disposed after the world's end, as does one that is default-constructed.
///
/// Structural calls made inside a loop are queued until the outermost loop ends.
template <detail::Term... Terms> class Query {
  using Data = detail::DataTerms<Terms...>;
  using Loop = detail::RowLoopFor<Data>;
  using Allowed = detail::Grants<Data>;
  static_assert(Allowed::distinct, "muster: a query takes one data term for each component type");

public:
  using Chunk = detail::ChunkView<Data>;

  Query() = default;

  /// Calls `f([Entity,] data terms...)` for each match, with the result of a plain serial loop.
  template <detail::Callable F> void each(F&& f) const {
    if constexpr (fits<F>()) {
      detail::Scope scope(*world_, "each");
      Loop::run(plan_, std::forward<F>(f));
      scope.close();
    }
  }

  /// Like each, but skips entities that were destroyed or disabled earlier in the loop.
  template <detail::Callable F> void each_flexible(F&& f) const {
    if constexpr (fits<F>()) {
      detail::Scope scope(*world_, "each_flexible");
      run_flexible(Data{}, f);
      scope.close();
    }
  }

  /// Like each, in ascending order of what `key` returns. `key` takes the same arguments as `f`,
  /// and is called once for each match. Equal keys keep the order of each.
  template <detail::Callable Key, detail::Callable F> void each_sorted(Key&& key, F&& f) const {
    if constexpr (fits<Key>() && fits<F>()) {
      detail::Scope scope(*world_, "each_sorted");
      detail::run_sorted(Data{}, *plan_, detail::Scratch(*world_).memory(), key, f);
      scope.close();
    }
  }

  /// Calls `f(Chunk)` for each contiguous run of matches. A run ends where an Optional comes or
  /// goes, and a sparse data term gives runs of one.
  template <detail::Callable F> void each_chunk(F&& f) const {
    constexpr bool takes_chunk = std::is_invocable_v<F&, Chunk&>;
    static_assert(takes_chunk, "muster: each_chunk's callback must take the query's Chunk");
    if constexpr (takes_chunk) {
      detail::Scope scope(*world_, "each_chunk");
      detail::run_best_copy<&Loop::template run_chunks<Chunk, std::remove_reference_t<F>>>(plan_,
                                                                                           f);
      scope.close();
    }
  }

  /// For `for (auto [entity, data terms...] : query)`.
  [[nodiscard]] detail::QueryIterator<Data> begin() const { return {world_, plan_}; }
  [[nodiscard]] detail::QueryEnd end() const noexcept { return {}; }

  /// How many entities each would visit.
  [[nodiscard]] std::size_t count() const {
    return world_->disposed ? 0 : detail::count_matches(*plan_);
  }
  [[nodiscard]] bool contains(Entity entity) const noexcept {
    return !world_->disposed && detail::query_contains(*plan_, entity);
  }
  /// The matches, in the order of each.
  [[nodiscard]] std::vector<Entity> entities() const {
    return detail::query_entities(*world_, plan_);
  }

  /// A data term's value on any entity, match or not. Errors: dead_entity, missing_component.
  template <detail::Storable T> [[nodiscard]] const T& get(Entity entity) const {
    static_assert(Allowed::template reads<T>,
                  "muster: get<T> needs T, const T or Optional<T> among the query's terms");
    return detail::checked_value<T>(*world_, entity, "get");
  }
  template <detail::Storable T> [[nodiscard]] T& get_mut(Entity entity) const {
    static_assert(Allowed::template writes<T>,
                  "muster: get_mut<T> needs T among the query's terms, without const");
    return detail::checked_value<T>(*world_, entity, "get_mut");
  }

  /// `f(Entity)` runs after a call has made an entity start, or stop, matching.
  template <detail::Callable F> Subscription on_enter(F&& f) const {
    return detail::subscribe_to_query(*world_, {detail::HookKind::enter, nullptr, plan_},
                                      "on_enter", std::forward<F>(f));
  }
  template <detail::Callable F> Subscription on_exit(F&& f) const {
    return detail::subscribe_to_query(*world_, {detail::HookKind::exit, nullptr, plan_}, "on_exit",
                                      std::forward<F>(f));
  }

  // Batch edits do to every match what the call of World does to one entity. A queued one takes
  // the entities that match at its turn. A system's query needs its Commands, or the error is
  // `undeclared`.

  template <detail::DefaultStorable T> void add_all() const {
    edit<T>(direct("add_all"), detail::Edit::add, &detail::default_value<T>);
  }
  template <detail::DefaultStorable T> void add_all(Commands commands) const {
    edit<T>(queued(commands, "add_all"), detail::Edit::add, &detail::default_value<T>);
  }
  template <detail::CopyableStorable T> void set_all(const T& value) const {
    const detail::Value erased = detail::value_of<const T&>(value);
    edit<T>(direct("set_all"), detail::Edit::set, &erased);
  }
  template <detail::CopyableStorable T> void set_all(Commands commands, const T& value) const {
    const detail::Value erased = detail::value_of<const T&>(value);
    edit<T>(queued(commands, "set_all"), detail::Edit::set, &erased);
  }
  template <detail::Storable T> void remove_all() const {
    edit<T>(direct("remove_all"), detail::Edit::remove);
  }
  template <detail::Storable T> void remove_all(Commands commands) const {
    edit<T>(queued(commands, "remove_all"), detail::Edit::remove);
  }
  /// Matches that have no T are left alone.
  template <detail::Storable T> void enable_all(bool on) const {
    edit<T>(direct("enable_all"), on ? detail::Edit::enable : detail::Edit::disable);
  }
  template <detail::Storable T> void enable_all(Commands commands, bool on) const {
    edit<T>(queued(commands, "enable_all"), on ? detail::Edit::enable : detail::Edit::disable);
  }
  void destroy_all() const {
    detail::edit_matches(direct("destroy_all"), detail::Edit::destroy, plan_, nullptr, nullptr);
  }
  void destroy_all(Commands commands) const {
    detail::edit_matches(queued(commands, "destroy_all"), detail::Edit::destroy, plan_, nullptr,
                         nullptr);
  }

private:
  friend struct detail::Handles;

  template <class... Tag>
  explicit Query(detail::WorldCore& core, Tag... borrowed)
      : world_(core, borrowed...), plan_(&detail::plan_query(core, detail::query_key<Terms...>())) {
  }

  template <class F> static constexpr bool fits() {
    static_assert(Loop::template fits<F>,
                  "muster: the callback must take an optional Entity and then the query's data "
                  "terms in order: T& for T, const T& for const T, a pointer for Optional");
    return Loop::template fits<F>;
  }

  template <class... Ds, class F> void run_flexible(detail::TypeList<Ds...> /*terms*/, F& f) const {
    const detail::FlexibleLoop loop(*world_, *plan_);
    auto unless_skipped = [&](Entity entity, detail::Argument<Ds>... arguments) {
      if (!loop.skips(entity)) {
        Loop::call(f, entity, arguments...);
      }
    };
    Loop::run_plain(plan_, unless_skipped);
  }

  [[nodiscard]] detail::Route direct(const char* call) const {
    return detail::direct_route(world_, call);
  }
  [[nodiscard]] detail::Route queued(Commands commands, const char* call) const {
    return detail::queued_route(world_, detail::Handles::route(commands), call);
  }
  template <class T>
  void edit(detail::Route route, detail::Edit kind, const detail::Value* value = nullptr) const {
    detail::edit_matches(route, kind, plan_, &detail::component_info<T>, value);
  }

  detail::WorldRef world_;
  detail::QueryPlan* plan_ = nullptr;
};

} // namespace muster
