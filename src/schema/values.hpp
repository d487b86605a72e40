#pragma once

#include <muster/schema/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// The life of a value that is known by its schema alone.

namespace muster::detail {

/// How a vector or optional is held where no C++ type stands behind its schema.
struct LooseSequence {
  const Schema* element;
  std::byte* bytes;
  std::size_t length;
};
extern const SequenceOps loose_sequence_ops;

[[nodiscard]] bool has_default(const Schema& schema) noexcept;
[[nodiscard]] bool can_copy(const Schema& schema) noexcept;

void construct_default(const Schema& schema, void* to);
void construct_copy(const Schema& schema, void* to, const void* from);
void construct_moved(const Schema& schema, void* to, void* from);
void destroy_held(const Schema& schema, void* value) noexcept;

/// A value on the heap.
class HeldValue {
public:
  HeldValue() = default;
  /// With null, the default.
  HeldValue(const Schema& schema, const void* source);
  HeldValue(HeldValue&& other) noexcept;
  HeldValue& operator=(HeldValue&& other) noexcept;
  ~HeldValue();

  [[nodiscard]] void* get() const noexcept { return value_; }
  /// For a later `HeldValue::end`.
  [[nodiscard]] void* release() noexcept;
  static void end(const Schema& schema, void* value) noexcept;

private:
  const Schema* schema_ = nullptr;
  void* value_ = nullptr;
};

/// The elements of an array, vector or optional.
struct Elements {
  std::byte* first;
  std::size_t count;
  std::size_t stride;

  [[nodiscard]] std::byte* operator[](std::size_t at) const noexcept {
    return first + (at * stride);
  }
};

inline Elements elements_of(const Schema& schema, const void* value) noexcept {
  void* held = const_cast<void*>(value);
  if (schema.internal.sequence == nullptr) {
    return {static_cast<std::byte*>(held), schema.count, schema.element->size};
  }
  return {static_cast<std::byte*>(schema.internal.sequence->elements(held)),
          schema.internal.sequence->length(held), schema.element->size};
}

std::string_view bounded_text(const void* value) noexcept;
/// The text must fit.
void set_bounded_text(const Schema& schema, void* value, std::string_view text) noexcept;

} // namespace muster::detail
