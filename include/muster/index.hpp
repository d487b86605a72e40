#pragma once

#include <muster/base/hide_macros.hpp>

// Finds entities by the value of a field, or by their place. Each index is a cheap handle, made
// from a world or taken as a system parameter, and equal ones share their data. It holds the
// entities that a query for its component would match; one by key holds only those that live.

#include <muster/index/hashed_keys.hpp>
#include <muster/index/sorted_keys.hpp>
#include <muster/index/spatial_body.hpp>
#include <muster/muster.hpp>

#include <cmath>
#include <limits>

namespace muster {

namespace detail {

template <class Body, const ComponentInfo* KeyedType>
MUSTER_PER_MODULE inline constexpr BodyKind body_kind{&make_body<Body>, KeyedType};

/// What Index and SortedIndex have in common.
template <auto Member, class T, class Table> class KeyHandle {
  using Body = KeysOf<Member, T, Table>;

public:
  static CountedRef<BodyEntry> open(WorldCore& core) {
    return {WorldRef(core), open_body(core, body_kind<Body, &component_info<T>>, "Index")};
  }
  static const Table& table(const CountedRef<BodyEntry>& entry, const char* call) {
    if (MUSTER_CHECKS_USES && entry.world().listed()) {
      check_use<const T>(*entry.world(), call);
    }
    return static_cast<Body&>(current_keys(entry.get(), call)).table;
  }
};

/// The lengths of a torus: one for all axes, or one for each. Zero leaves an axis open.
struct Lengths {
  Lengths() = default;
  template <class... Numbers>
    requires(sizeof...(Numbers) >= 1 && sizeof...(Numbers) <= 3 &&
             (std::is_arithmetic_v<Numbers> && ...))
  Lengths(Numbers... lengths) noexcept : each{static_cast<double>(lengths)...} {
    sizeof...(Numbers) == 1 ? each.fill(each[0]) : void();
  }

  std::array<double, 3> each{};
};

template <class T>
concept PositionType = Storable<std::remove_const_t<T>> && std::is_trivially_copyable_v<T> &&
                       std::is_default_constructible_v<std::remove_const_t<T>>;

} // namespace detail

/// Finds entities by a field that has == and a std::hash. `T` is for a field of a base class.
/// A look-up in a parallel loop that writes T is a during_iteration error.
template <auto Member, detail::Storable T = detail::OwnerOf<Member>>
  requires detail::HashableKey<detail::KeyOf<Member>>
class Index {
  using Handle = detail::KeyHandle<Member, T, detail::HashedKeys<detail::KeyOf<Member>>>;

public:
  using Key = detail::KeyOf<Member>;

  Index() = default;
  explicit Index(World& world) : entry_(Handle::open(detail::Handles::core(world))) {}

  /// The lowest handle that has the key, or null.
  [[nodiscard]] Entity find(const Key& key) const {
    return Handle::table(entry_, "find").find(key);
  }
  /// All that have it, in ascending order.
  [[nodiscard]] std::vector<Entity> all(const Key& key) const {
    return Handle::table(entry_, "all").all(key);
  }

private:
  friend struct detail::Param<Index>;
  detail::CountedRef<detail::BodyEntry> entry_;
};

/// The same for a field that has <. Its order is that of the key, and then of the handle.
template <auto Member, detail::Storable T = detail::OwnerOf<Member>>
  requires detail::SortableKey<detail::KeyOf<Member>>
class SortedIndex {
  using Handle = detail::KeyHandle<Member, T, detail::SortedKeys<detail::KeyOf<Member>>>;

public:
  using Key = detail::KeyOf<Member>;

  SortedIndex() = default;
  explicit SortedIndex(World& world) : entry_(Handle::open(detail::Handles::core(world))) {}

  /// Both ends are included.
  [[nodiscard]] std::vector<Entity> between(const Key& low, const Key& high) const {
    return Handle::table(entry_, "between").between(low, high);
  }
  /// Up to `count` entities from one end, starting with the outermost.
  [[nodiscard]] std::vector<Entity> lowest(std::size_t count) const {
    return Handle::table(entry_, "lowest").from_end(count, false);
  }
  [[nodiscard]] std::vector<Entity> highest(std::size_t count) const {
    return Handle::table(entry_, "highest").from_end(count, true);
  }

private:
  friend struct detail::Param<SortedIndex>;
  detail::CountedRef<detail::BodyEntry> entry_;
};

struct SpaceOptions {
  /// About the radius of most searches. It changes their speed and the order of visits, and not
  /// what they find.
  double cell = 1;
  /// The lengths of a torus that starts at zero, as in {100, 50}. Zero leaves an axis open.
  detail::Lengths wrap{};
};

/// For a type of 2 or 3 fields that are all float or all double. It holds from the next update of
/// each Spatial. Error: bad_argument.
template <detail::PositionType Position>
void configure_space(World& world, const SpaceOptions& options) {
  detail::set_space(detail::Handles::core(world), detail::component_info<Position>,
                    schema_of<Position>(), options.cell, options.wrap.each);
}

/// Finds the matches of some query terms by their place. It has copies of their values as of the
/// last update, and a system's is updated before each run. Any thread may search.
///
/// A callback takes `(Entity, const Position&, data terms...)`, or the same without the Entity, or
/// the Entity alone. Visits go by cell of z, cell of y, x and handle. A radius that is negative or
/// NaN is a bad_argument error.
template <detail::PositionType Position, detail::Term... Terms> class Spatial {
  using Place = std::remove_const_t<Position>;
  using Body = detail::SpatialBody<Place, typename detail::ReadOnlyOf<Terms>::Type...>;
  using Used = typename Body::Used;

public:
  Spatial() = default;
  /// The first of its kind starts with an update. Error: bad_argument, for a type that is no
  /// position.
  explicit Spatial(World& world) : entry_(open(detail::Handles::core(world))) {
    body("Spatial").size == 0 ? update() : void();
  }

  /// Error: during_iteration, inside a parallel loop or one of its own searches.
  void update() const {
    if (MUSTER_CHECKS_USES && entry_.world().listed()) {
      detail::check_terms(*entry_.world(), "update", Used{});
    }
    body("update").update(*entry_.world());
  }
  /// How many points it has. A position that is not finite is none.
  [[nodiscard]] std::size_t size() const { return body("size").size; }

  /// Visits the points whose distance is at most `radius`.
  template <detail::Callable F>
  MUSTER_INLINE void within(const Place& centre, double radius, F&& f) const {
    const Body& held = body("within");
    detail::PointSearch search(*held.grid, &centre, radius, 0);
    visit(held, search,
          [&](const auto& item) MUSTER_INLINE_LAMBDA { static_cast<void>(item.pass_to(f)); });
  }
  /// Visits those from `low` to `high` on each axis, both included.
  template <detail::Callable F> void in_box(const Place& low, const Place& high, F&& f) const {
    const Body& held = body("in_box");
    detail::PointSearch search(*held.grid, &low, &high);
    visit(held, search, [&](const auto& item) { static_cast<void>(item.pass_to(f)); });
  }
  /// Visits every point. Neighbours follow each other, so searches from `f` find warm caches.
  template <detail::Callable F> void each(F&& f) const {
    const Body& held = body("each");
    const detail::PointSearch guard(*held.grid, nullptr, nullptr);
    for (const typename Body::Item& item : std::span(held.items).first(held.size)) {
      held.is_own(item) ? static_cast<void>(item.pass_to(f)) : void();
    }
  }
  /// Visits once each pair whose distance is at most `radius`. `f` takes two Entity, or the full
  /// arguments of one point and then those of the other.
  template <detail::Callable F> void each_pair(double radius, F&& f) const {
    const Body& held = body("each_pair");
    for (std::uint32_t at = 0; at < held.size; ++at) {
      const typename Body::Item& one = held.items[at];
      if (!held.is_own(one)) {
        continue;
      }
      detail::PointSearch search(*held.grid, &one.position, radius, at + 1);
      visit(held, search,
            [&](const auto& other) MUSTER_INLINE_LAMBDA { one.pass_pair_to(f, other); });
    }
  }

  /// The nearest point within `radius`, or null. Of those at one distance, the lowest handle.
  [[nodiscard]] Entity nearest(const Place& centre,
                               double radius = std::numeric_limits<double>::infinity()) const {
    return detail::find_nearest(*body("nearest").grid, &centre, radius, nullptr);
  }
  /// The same among those for which `accepts`, a callback, returns true.
  template <detail::Callable F>
  [[nodiscard]] Entity nearest(const Place& centre, double radius, const F& accepts) const {
    struct Filter final : detail::PointFilter {
      Filter(const Body& all, const F& f) noexcept : held(all), test(f) {}
      [[nodiscard]] bool accepts(std::uint32_t point) const override {
        return held.items[point].pass_to(test);
      }
      const Body& held;
      const F& test;
    };
    const Filter filter(body("nearest"), accepts);
    return detail::find_nearest(*filter.held.grid, &centre, radius, &filter);
  }
  /// Up to `count` of them, the nearest first.
  [[nodiscard]] std::vector<Entity> nearest(const Place& centre, double radius,
                                            std::size_t count) const {
    return detail::find_nearest(*body("nearest").grid, &centre, radius, count);
  }

  /// `to - from`. On a torus it is the shortest way, for places that lie on it.
  [[nodiscard]] MUSTER_INLINE Place offset(const Place& from, const Place& to) const {
    const detail::SpaceShape& shape = body("offset").shape;
    return shape.is_double ? offset_in<double>(shape, from, to) : offset_in<float>(shape, from, to);
  }

private:
  friend struct detail::Param<Spatial>;

  static detail::CountedRef<detail::BodyEntry> open(detail::WorldCore& core) {
    detail::BodyEntry& entry = detail::open_body(core, detail::body_kind<Body, nullptr>, "Spatial");
    Body& held = static_cast<Body&>(*entry.body);
    held.is_prepared() ? void() : held.prepare(core);
    return {detail::WorldRef(core), entry};
  }

  [[nodiscard]] MUSTER_INLINE Body& body(const char* call) const {
    const detail::BodyEntry* entry = entry_.get();
    if (entry == nullptr) [[unlikely]] {
      detail::fail_disposed(call);
    }
    return static_cast<Body&>(*entry->body);
  }

  template <class Visit>
  MUSTER_INLINE static void visit(const Body& held, detail::PointSearch& search,
                                  const Visit& visit_item) {
    const typename Body::Item* const items = held.items.data();
    while (search.next()) {
      for (std::uint32_t at = 0, count = search.count; at < count; ++at) {
        visit_item(items[search.found[at]]);
      }
    }
  }

  template <class Real>
  MUSTER_INLINE static Place offset_in(const detail::SpaceShape& shape, const Place& from,
                                       Place to) noexcept {
    const auto subtract = [&](std::size_t axis) MUSTER_INLINE_LAMBDA {
      Real start;
      Real way;
      std::memcpy(&start, reinterpret_cast<const std::byte*>(&from) + (axis * sizeof(Real)),
                  sizeof(Real));
      std::memcpy(&way, reinterpret_cast<const std::byte*>(&to) + (axis * sizeof(Real)),
                  sizeof(Real));
      way -= start;
      const auto length = static_cast<Real>(shape.wrap[axis]);
      way -= 2 * std::abs(way) > length ? std::copysign(length, way) : 0;
      std::memcpy(reinterpret_cast<std::byte*>(&to) + (axis * sizeof(Real)), &way, sizeof(Real));
    };
    if constexpr (sizeof(Place) >= 2 * sizeof(Real)) {
      subtract(0);
      subtract(1);
    }
    if constexpr (sizeof(Place) >= 3 * sizeof(Real)) {
      shape.axes == 3 ? subtract(2) : void();
    }
    return to;
  }

  detail::CountedRef<detail::BodyEntry> entry_;
};

namespace detail {

/// The system keeps the data alive, so that the handle which it is given costs nothing to copy.
template <class Handle> struct KeyParam {
  static constexpr bool known = true;
  Handle& get(const SystemContext& /*context*/) noexcept { return handle; }

  CountedRef<BodyEntry> keeper;
  Handle handle{};
};

template <auto Member, class T> struct Param<Index<Member, T>> : KeyParam<Index<Member, T>> {
  explicit Param(SystemContext& context)
      : Param::KeyParam{Index<Member, T>::Handle::open(*context.core)} {
    this->handle.entry_ = {context.borrowed(), *this->keeper.get()};
    context.take(TypeList<const T>{});
  }
};

template <auto Member, class T>
struct Param<SortedIndex<Member, T>> : KeyParam<SortedIndex<Member, T>> {
  explicit Param(SystemContext& context)
      : Param::KeyParam{SortedIndex<Member, T>::Handle::open(*context.core)} {
    this->handle.entry_ = {context.borrowed(), *this->keeper.get()};
    context.take(TypeList<const T>{});
  }
};

// Systems that share a Spatial take turns, as each updates it.
template <class Position, class... Terms>
struct Param<Spatial<Position, Terms...>> : KeyParam<Spatial<Position, Terms...>> {
  using Handle = Spatial<Position, Terms...>;

  explicit Param(SystemContext& context) : Param::KeyParam{Handle::open(*context.core)} {
    this->handle.entry_ = {context.borrowed(), *this->keeper.get()};
    context.take(typename Handle::Used{});
    context.take({&type_id<typename Handle::Body>, UseKind::scoped, true});
  }
  Handle& get(const SystemContext& /*context*/) {
    this->handle.update();
    return this->handle;
  }
};

} // namespace detail
} // namespace muster

#include <muster/base/restore_macros.hpp>
