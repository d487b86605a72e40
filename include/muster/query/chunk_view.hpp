#pragma once

#include <muster/query/cursor.hpp>
#include <muster/query/row_loop.hpp>
#include <muster/query/terms.hpp>
#include <muster/query/visit.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace muster::detail {

template <class List> class ChunkView;

/// A run of matching rows. It and its spans are valid during the callback.
template <class... Ds> class ChunkView<TypeList<Ds...>> {
  using Allowed = Grants<TypeList<Ds...>>;

public:
  ChunkView(const RunCursor& run, const Visit& visit) noexcept
      : run_(&run), visit_(&visit), entities_(run.entities), columns_(run.columns),
        begin_(run.begin), size_(run.end - run.begin) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::span<const Entity> entities() const noexcept {
    return {entities_ + begin_, size_};
  }

  /// The values of a data term. Empty for an Optional that this run lacks. Without const, it
  /// marks the run as changed.
  template <MaybeConst T> [[nodiscard]] std::span<T> column() const noexcept {
    using Plain = std::remove_const_t<T>;
    if constexpr (!Allowed::template reads<Plain>) {
      static_assert(Allowed::template reads<Plain>,
                    "muster: column<T> needs T, const T or Optional<T> among the query's terms");
      return {};
    } else {
      static_assert(std::is_const_v<T> || Allowed::template writes<Plain>,
                    "muster: the query has T as a const term; use column<const T>");
      T* first = first_value<Plain>();
      if (!std::is_const_v<T> && first != nullptr) {
        visit_->mark(*run_, Allowed::template position<Plain>());
      }
      return {first, first != nullptr ? size_ : 0};
    }
  }

  /// Whether the run has values for a data term: false only for an Optional.
  template <MaybeConst T> [[nodiscard]] bool has() const noexcept {
    using Plain = std::remove_const_t<T>;
    static_assert(Allowed::template reads<Plain>,
                  "muster: has<T> needs T among the query's data terms; add Optional<const T>");
    return first_value<Plain>() != nullptr;
  }

private:
  template <class T> [[nodiscard]] T* first_value() const noexcept {
    return Access<Optional<T>>(columns_[Allowed::template position<T>()]).at(begin_);
  }

  const RunCursor* run_;
  const Visit* visit_;
  const Entity* entities_;
  const TermColumn* columns_;
  std::size_t begin_;
  std::size_t size_;
};

} // namespace muster::detail
