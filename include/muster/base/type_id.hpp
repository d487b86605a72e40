#pragma once

#include <muster/base/module.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace muster::detail {

template <class... Ts> struct TypeList {};

template <class T, class... Ts>
inline constexpr std::size_t occurrences = (std::size_t{0} + ... + std::is_same_v<T, Ts>);

template <class... Ts> inline constexpr bool all_distinct = ((occurrences<Ts, Ts...> == 1) && ...);

template <class T> constexpr std::string_view signature_with() { return MUSTER_SIGNATURE; }

/// The qualified name, as this compiler spells it.
template <class T> constexpr std::string_view spelling() {
  constexpr std::string_view probe = signature_with<double>();
  constexpr std::size_t before = probe.rfind("double");
  constexpr std::size_t after = probe.size() - before - std::string_view("double").size();
  const std::string_view signature = signature_with<T>();
  return signature.substr(before, signature.size() - before - after);
}

constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) noexcept {
  const std::uint64_t mixed = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return mixed ^ (mixed >> 29);
}

constexpr std::uint64_t hash_text(std::string_view text) noexcept {
  std::uint64_t hash = text.size();
  for (const char letter : text) {
    hash = mix_hash(hash, static_cast<unsigned char>(letter));
  }
  return hash;
}

/// A static object whose address stands for a type, or a list of types, within one module. Keys
/// are never const, or a linker could fold two equal ones into one.
struct TypeKey {
  std::uint64_t hash;
  Module module = &module_marker;
};

/// A key with what it takes to recognise the same type coming from another module.
struct TypeId : TypeKey {
  std::string_view name;
  bool named_by_user;
  std::uint64_t layout; ///< Fingerprint of what two modules must agree on.
};

template <class T> constexpr std::uint64_t layout_of(std::uint64_t options) noexcept {
  std::uint64_t hash = mix_hash(1, sizeof(T));
  hash = mix_hash(hash, alignof(T));
  hash = mix_hash(hash, std::is_trivially_copyable_v<T>);
  return mix_hash(hash, options);
}

template <class T>
constexpr TypeId make_type_id(std::string_view user_name = {}, std::uint64_t options = 0) {
  const std::string_view name = user_name.empty() ? spelling<T>() : user_name;
  return {{hash_text(name)}, name, !user_name.empty(), layout_of<T>(options)};
}

template <class T> inline constinit TypeId type_id = make_type_id<T>();

} // namespace muster::detail
