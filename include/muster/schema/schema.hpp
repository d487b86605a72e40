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
  interned,
  string,
  bounded_string,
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

/// What a C++ type can do. The others are null.
struct Lifecycle {
  void (*construct)(void* to);
  void (*copy)(void* to, const void* from);
  void (*move)(void* to, void* from);
  void (*destroy)(void* value) noexcept;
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
  std::size_t count = 0;           ///< Of an array; the capacity of a bounded string.

  // The rest is for the library.
  const detail::SequenceOps* sequence = nullptr;
  const detail::Lifecycle* life =
      nullptr;                     ///< Null for a C array, and where no C++ type stands behind it.
  const void* prototype = nullptr; ///< The default, where it differs from that of the parts.
  bool plain = false;
};

} // namespace muster
