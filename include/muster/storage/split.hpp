#pragma once

#include <muster/base/compiler.hpp>
#include <muster/schema/component_info.hpp>

#include <cstring>
#include <utility>

// Layout::fields. The array of the field at `offset` starts `offset * span` bytes into the column,
// where `span` is the chunk's capacity and at least 64. So each array is aligned to 64 bytes.

namespace muster::detail {

inline constexpr std::uint32_t least_span = 64;

/// One row of a split column.
struct SplitRow {
  std::byte* cells = nullptr;
  std::size_t span = 0;
  std::size_t row = 0;

  [[nodiscard]] MUSTER_INLINE std::byte* part(std::size_t offset, std::size_t size) const noexcept {
    return cells + (offset * span) + (row * size);
  }
};

template <class Part> MUSTER_INLINE void copy_part(void* to, const void* from) noexcept {
  if constexpr (std::is_scalar_v<Part>) {
    *static_cast<Part*>(to) = *static_cast<const Part*>(from); // Typed, so that it aliases less.
  } else if constexpr (!std::is_empty_v<Part>) {
    std::memcpy(to, from, sizeof(Part));
  }
}

template <class T, std::size_t... Index>
MUSTER_INLINE void gather_parts(T& value, [[maybe_unused]] SplitRow from,
                                std::index_sequence<Index...> /*all*/) noexcept {
  [[maybe_unused]] auto* bytes = reinterpret_cast<std::byte*>(std::addressof(value));
  (copy_part<FieldType<T, Index>>(bytes + field_offset<T, Index>,
                                  from.part(field_offset<T, Index>, sizeof(FieldType<T, Index>))),
   ...);
}

template <class T, std::size_t... Index>
MUSTER_INLINE void scatter_parts(const T& value, [[maybe_unused]] SplitRow to,
                                 std::index_sequence<Index...> /*all*/) noexcept {
  [[maybe_unused]] const auto* bytes = reinterpret_cast<const std::byte*>(std::addressof(value));
  (copy_part<FieldType<T, Index>>(to.part(field_offset<T, Index>, sizeof(FieldType<T, Index>)),
                                  bytes + field_offset<T, Index>),
   ...);
}

/// A copy of a split value. Unless D is const, it is written back when this ends.
template <class D> class Lent {
  using T = std::remove_const_t<D>;
  using Parts = std::make_index_sequence<field_count<T>()>;

public:
  Lent() = default;
  MUSTER_INLINE explicit Lent(SplitRow from) noexcept { take(from); }
  Lent(Lent&& other) noexcept : value_(other.value_), home_(std::exchange(other.home_, {})) {}
  Lent& operator=(Lent&& other) noexcept {
    give_back();
    std::memmove(static_cast<void*>(std::addressof(value_)), std::addressof(other.value_),
                 sizeof(T));
    home_ = std::exchange(other.home_, {});
    return *this;
  }
  MUSTER_INLINE ~Lent() { give_back(); }

  D& operator*() noexcept { return value_; }
  D* operator->() noexcept { return std::addressof(value_); }

  /// No effect if it holds a value.
  MUSTER_INLINE D& take(SplitRow from) noexcept {
    if (home_.cells == nullptr) {
      home_ = {assume_not_null(from.cells), from.span, from.row};
      gather_parts(value_, from, Parts{});
    }
    return value_;
  }
  MUSTER_INLINE void give_back() noexcept {
    if (!std::is_const_v<D> && home_.cells != nullptr) {
      scatter_parts(value_, home_, Parts{});
    }
    home_.cells = nullptr;
  }
  /// For a world that has ended.
  void forget() noexcept { home_.cells = nullptr; }

private:
  T value_{};
  SplitRow home_;
};

/// Stands in for Lent where a value has an address of its own.
struct NothingLent {
  static void give_back() noexcept {}
  static void forget() noexcept {}
};

template <class D>
using LentIfSplit = std::conditional_t<is_split<std::remove_const_t<D>>, Lent<D>, NothingLent>;

/// What get and get_mut return.
template <class T> using Readable = std::conditional_t<is_split<T>, T, const T&>;
template <class T> using Writable = std::conditional_t<is_split<T>, Lent<T>, T&>;

} // namespace muster::detail
