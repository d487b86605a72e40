#pragma once

#include "base/unwind.hpp"
#include "storage/stamps.hpp"

#include <muster/schema/value.hpp>
#include <muster/storage/component.hpp>

#include <cstring>

// The life of one value in one cell. Nothing here touches a mask.

namespace muster::detail {

/// memcpy, without the call for the small sizes that most components have.
MUSTER_INLINE void copy_bytes(std::byte* to, const std::byte* from, std::size_t size) noexcept {
  const auto both_ends = [&]<std::size_t Piece>() {
    std::memcpy(to, from, Piece);
    std::memcpy(to + size - Piece, from + size - Piece, Piece);
  };
  if (size > 64 || size < 4) {
    std::memcpy(to, from, size);
  } else if (size > 32) {
    both_ends.operator()<32>();
  } else if (size > 16) {
    both_ends.operator()<16>();
  } else if (size > 8) {
    both_ends.operator()<8>();
  } else {
    both_ends.operator()<4>();
  }
}

inline void note_added(const Column& column, std::uint32_t word, Word rows) noexcept {
  if (column.component->tracked) [[unlikely]] {
    column.stamps->mark(Touch::added, word, rows);
  }
}

/// The row counts as added even if this fails, which does no harm as it then has no value.
inline void construct_value(Column& column, std::uint32_t row, const Value& value) {
  Component& component = *column.component;
  note_added(column, row / word_bits, bit_of(row));
  if (!component.is_sparse()) {
    value.construct_at(column.cell(row));
    return;
  }
  void* slot = component.pool.take();
  OnExit undo([&] { component.pool.give_back(slot); });
  value.construct_at(slot);
  undo.dismiss();
  *reinterpret_cast<void**>(column.cell(row)) = slot;
}

inline void destroy_value(Column& column, std::uint32_t row) noexcept {
  Component& component = *column.component;
  void* value = component.value_in(column, row);
  if (!component.info.plain) {
    component.info.destroy(value);
  }
  if (component.is_sparse()) {
    component.pool.give_back(value);
  }
}

} // namespace muster::detail
