#pragma once

#include <muster/base/compiler.hpp>
#include <muster/base/entity.hpp>
#include <muster/query/cursor.hpp>
#include <muster/query/loop_copies.hpp>
#include <muster/query/terms.hpp>
#include <muster/query/visit.hpp>
#include <muster/storage/directory.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace muster::detail {

/// Turns a row number into the argument for one data term.
template <class D> struct Access {
  MUSTER_INLINE explicit Access(const TermColumn& column, bool /*full*/ = false) noexcept
      : cells(column.cells) {}

  MUSTER_INLINE D& at(std::size_t row, NothingLent /*lent*/) const noexcept { return at(row); }
  MUSTER_INLINE D& at(std::size_t row) const noexcept {
    if constexpr (storage_of<Stored<D>> == Storage::sparse) {
      return Directory::value_at<Stored<D>>(cells, row);
    } else {
      return reinterpret_cast<D*>(cells)[row];
    }
  }

  std::byte* cells;
};

/// The default argument lasts until the end of the caller's statement, and then writes back.
template <class D>
  requires is_split<std::remove_const_t<D>>
struct Access<D> {
  MUSTER_INLINE explicit Access(const TermColumn& column, bool full = false) noexcept
      : cells(column.cells), span(full ? max_chunk_rows : column.span) {}
  MUSTER_INLINE D& at(std::size_t row, Lent<D>&& lent = {}) const noexcept {
    return lent.take({cells, span, row});
  }

  std::byte* cells;
  std::size_t span;
};

template <class T> struct Access<Optional<T>> {
  MUSTER_INLINE explicit Access(const TermColumn& source, bool /*full*/ = false) noexcept
      : column(source),
        disabled(source.disabled != nullptr && source.disabled->any() ? source.disabled->words
                                                                      : nullptr) {}

  [[nodiscard]] MUSTER_INLINE bool offers(std::size_t row) const noexcept {
    constexpr bool masked = storage_of<std::remove_const_t<T>> != Storage::table;
    return column.cells != nullptr && (!masked || test_bit(column.present, row)) &&
           (disabled == nullptr || !test_bit(disabled, row));
  }
  MUSTER_INLINE T* at(std::size_t row, LentIfSplit<T>&& lent = {}) const noexcept {
    return offers(row) ? std::addressof(Access<T>(column).at(row, std::move(lent)))
                       : nullptr; // NOLINT(performance-move-const-arg)
  }

  TermColumn column;
  const Word* disabled;
};

struct EntityAccess {
  MUSTER_INLINE Entity at(std::size_t row) const noexcept { return entities[row]; }

  const Entity* entities;
};

// No `restrict` here: a callback may read or write other rows, and must see what a serial loop
// would. The compiler checks for overlap at run time instead.
template <class F, class... Accesses>
MUSTER_INLINE void visit_segments(F& f, const Cursor& cursor, const Accesses... accesses) {
  const Segment* const last = cursor.segments + cursor.segment_count;
  const bool by_runs = cursor.has_long_runs;
  for (const Segment* segment = cursor.segments; segment != last; ++segment) {
    const std::size_t base = segment->end;
    Word bits = segment->bits;
    for (std::size_t begin = segment->begin, end = base;;) {
      for (std::size_t row = begin; row < end; ++row) {
        static_cast<void>(f(accesses.at(row)...));
      }
      if (bits == 0 || !by_runs) {
        break;
      }
      // Adding the lowest bit carries through its run.
      const Word carried = bits + (bits & (0 - bits));
      begin = base + lowest_bit(bits);
      end = base + lowest_bit(carried);
      bits &= carried;
    }
    MUSTER_UNROLLED
    for (; bits != 0; bits &= bits - 1) {
      [[maybe_unused]] const std::size_t row = base + lowest_bit(bits);
      static_cast<void>(f(accesses.at(row)...));
    }
  }
}

/// Visits each row once for each of its matches. `matches` is the `present` of a joined column.
template <class F, class... Accesses>
MUSTER_INLINE void visit_repeatedly(F& f, const Cursor& cursor, const Word* matches,
                                    const Accesses... accesses) {
  struct RowNumbers {
    MUSTER_INLINE static std::size_t at(std::size_t row) noexcept { return row; }
  };
  const auto visit_row = [&](std::size_t row) {
    const std::size_t first = static_cast<std::uint32_t>(matches[row]);
    for (std::size_t match = first; match < first + (matches[row] >> 32); ++match) {
      const auto in_match = [match]<class Source>(const Source& access) {
        if constexpr (requires { access.for_match(match); }) {
          return access.for_match(match);
        } else {
          return access;
        }
      };
      static_cast<void>(f(in_match(accesses).at(row)...));
    }
  };
  visit_segments(visit_row, cursor, RowNumbers{});
}

template <class F>
inline constexpr bool fits_in_registers =
    std::is_trivially_copy_constructible_v<F> && sizeof(std::decay_t<F>) <= 256;

template <class List, class Positions> struct RowLoop;

/// The loops over one list of data terms. They are shared by queries that differ in filters only.
template <class... Ds, std::size_t... Position>
struct RowLoop<TypeList<Ds...>, std::index_sequence<Position...>> {
  template <class F> static constexpr bool fits_bare = std::is_invocable_v<F&, Argument<Ds>...>;
  template <class F>
  static constexpr bool fits = std::disjunction_v<std::is_invocable<F&, Argument<Ds>...>,
                                                  std::is_invocable<F&, Entity, Argument<Ds>...>>;

  template <class F>
  MUSTER_INLINE static decltype(auto) call(F& f, Entity entity, Argument<Ds>... arguments) {
    if constexpr (fits_bare<F>) {
      return f(arguments...);
    } else {
      return f(entity, arguments...);
    }
  }

  template <class F, class... Leading>
  MUSTER_INLINE static void visit_chunk(const Cursor& cursor, F& f, Leading... leading) {
    if constexpr ((is_repeating<Ds> || ...)) {
      const Word* matches = nullptr;
      ((matches = is_repeating<Ds> ? cursor.columns[Position].present : matches), ...);
      visit_repeatedly(f, cursor, matches, leading..., Access<Ds>(cursor.columns[Position])...);
      return;
    }
    // In a full-sized chunk the arrays of a split column are a known distance apart, which spares
    // the compiler more tests for overlap than it is willing to make.
    if constexpr (((is_split<Stored<Ds>> && !is_joined<Ds>) || ...)) {
      if (((!is_split<Stored<Ds>> || is_joined<Ds> ||
            cursor.columns[Position].span == max_chunk_rows) &&
           ...)) {
        visit_segments(f, cursor, leading..., Access<Ds>(cursor.columns[Position], true)...);
        return;
      }
    }
    visit_segments(f, cursor, leading..., Access<Ds>(cursor.columns[Position])...);
  }

  template <class Rows, class F> MUSTER_INLINE static void visit_with_entities(Rows& cursor, F& f) {
    while (cursor.next()) {
      visit_chunk(cursor, f, EntityAccess{cursor.entities});
    }
  }

  template <class Rows, class F> MUSTER_INLINE static void visit(Rows& cursor, F& f) {
    if constexpr (fits_bare<F>) {
      while (cursor.next()) {
        visit_chunk(cursor, f);
      }
    } else {
      visit_with_entities(cursor, f);
    }
  }

  /// For one row, outside a loop over its chunk. What `f` returns is copied.
  template <class F>
  static auto call_at(F& f, const Entity* entities, [[maybe_unused]] const TermColumn* columns,
                      std::size_t row) {
    return call(f, entities[row], Access<Ds>(columns[Position]).at(row)...);
  }

  /// These make the call for one row, for run_best_copy to examine.
  template <class F> MUSTER_INLINE static void sample_entity_row(const RunCursor& run, F& f) {
    static_cast<void>(
        f(Entity{run.entities[run.begin]}, Access<Ds>(run.columns[Position]).at(run.begin)...));
  }
  template <class F>
  MUSTER_INLINE static void sample_row([[maybe_unused]] const RunCursor& run, F& f) {
    if constexpr (fits_bare<F>) {
      static_cast<void>(f(Access<Ds>(run.columns[Position]).at(run.begin)...));
    } else {
      sample_entity_row(run, f);
    }
  }

  template <class F> MUSTER_INLINE static void run_plain(QueryPlan* plan, F& f) {
    Cursor cursor(*plan);
    visit(cursor, f);
  }

  template <class F> MUSTER_INLINE static void run(QueryPlan* plan, F&& f) {
    // A temporary callback is copied into the loop, where no store can be mistaken for a change to
    // its captures, so that they stay in registers.
    if constexpr (!std::is_reference_v<F> && fits_in_registers<F>) {
      run_best_copy<&RowLoop::run_copied<F>, &RowLoop::sample_row<F>>(plan, f);
    } else {
      using Plain = std::remove_reference_t<F>;
      run_best_copy<&RowLoop::run_plain<Plain>, &RowLoop::sample_row<Plain>>(plan, f);
    }
  }

  template <class F> MUSTER_INLINE static void run_copied(QueryPlan* plan, F& f) {
    F own = static_cast<const F&>(f);
    run_plain(plan, own);
  }

  template <class View, class F> MUSTER_INLINE static void run_chunks(const Visit* rows, F& f) {
    RunCursor cursor(*rows->plan());
    while (cursor.next()) {
      View view(cursor, *rows);
      static_cast<void>(f(view));
    }
  }

  template <class View, class F>
  MUSTER_INLINE static void sample_chunk(const RunCursor& run, F& f) {
    const Visit untracked; // So the view calls nothing to mark rows.
    View view(run, untracked);
    static_cast<void>(f(view));
  }
};

template <class List> struct RowLoopOf;
template <class... Ds> struct RowLoopOf<TypeList<Ds...>> {
  using Type = RowLoop<TypeList<Ds...>, std::index_sequence_for<Ds...>>;
};
template <class List> using RowLoopFor = typename RowLoopOf<List>::Type;

} // namespace muster::detail
