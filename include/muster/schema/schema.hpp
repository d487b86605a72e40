#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace muster {

/// What a value is. An enum has the kind of its underlying type.
enum class Kind : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  entity,
  ref,
  string,
  structure,
  array,
  vector,
  optional,
  opaque, ///< Side data: a type whose inside Muster cannot see.
};

struct Schema;

struct Field {
  std::string_view name;
  const Schema* schema;
  std::size_t offset;
};

namespace detail {

/// For a vector, or an optional, which counts as a vector of at most one.
struct SequenceOps {
  std::size_t (*length)(const void* sequence) noexcept;
  void* (*elements)(void* sequence) noexcept;
  void (*resize)(void* sequence, std::size_t length);
};

} // namespace detail

/// The shape of a type.
struct Schema {
  Kind kind;
  std::string_view name;
  std::size_t size;
  std::size_t alignment;
  std::span<const Field> fields{}; ///< Of a structure.
  const Schema* element = nullptr; ///< Of an array, vector or optional.
  std::size_t count = 0;           ///< Of an array.
  const detail::SequenceOps* sequence = nullptr;
};

} // namespace muster
