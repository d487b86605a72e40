#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace muster {

/// What a value is. An enum has the kind of its underlying type.
enum class ValueKind : std::uint8_t {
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

/// A name that a type, or one of its fields, had in older saves.
struct FormerName {
  std::string_view former;
  std::string_view field{}; ///< Its name now. Empty for the type itself.
};

/// Specialise it to say how a type is saved, before the type is declared. Each member is optional:
///
///     static constexpr FormerName renamed[] = {{"OldType"}, {"hp", "health"}};
///     // After the fields that match were copied from a save with a lower Traits::version.
///     static void migrate(T& value, ValueView old, std::uint32_t version);
///     // To save T as any other type that can be saved.
///     static Other write(const T& value);
///     static T read(Other saved);
template <class T> struct Saving {};

struct SchemaField {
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

/// Both assign to a value that exists.
struct Codec {
  const Schema* saved;
  void (*write)(const void* value, void* saved);
  void (*read)(void* saved, void* value);
};

/// What a C++ type can do. The others are null.
struct Lifecycle {
  void (*construct)(void* to);
  void (*copy)(void* to, const void* from);
  void (*move)(void* to, void* from);
  void (*destroy)(void* value) noexcept;
};

struct SchemaInternals {
  const SequenceOps* sequence = nullptr;
  const Lifecycle* life = nullptr; ///< Null for a C array, and with no C++ type behind it.
  const void* prototype = nullptr; ///< The default, where it differs from that of the parts.
  const Codec* codec = nullptr;
  std::span<const FormerName> renamed{};
  bool plain = false;
};

} // namespace detail

/// The shape of a type.
struct Schema {
  ValueKind kind;
  std::string_view name;
  std::size_t size;
  std::size_t alignment;
  std::span<const SchemaField> fields{}; ///< Of a structure.
  const Schema* element = nullptr;       ///< Of an array, vector or optional.
  std::size_t count = 0;                 ///< Of an array; the capacity of a bounded string.

  detail::SchemaInternals internal{}; ///< Not offered.
};

} // namespace muster
