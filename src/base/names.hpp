#pragma once

#include <muster/base/type_id.hpp>

#include <string>

namespace muster::detail {

/// Passes on a type's name without the spaces and anonymous namespaces that compilers spell
/// differently.
template <class Visit> void for_each_portable_letter(std::string_view name, Visit visit) {
  while (!name.empty()) {
    const std::size_t before = name.size();
    for (const std::string_view noise : {" ", "{anonymous}::", "(anonymous namespace)::"}) {
      name.remove_prefix(name.starts_with(noise) ? noise.size() : 0);
    }
    if (name.size() == before) {
      visit(name.front());
      name.remove_prefix(1);
    }
  }
}

inline std::string portable_name(std::string_view name) {
  std::string text;
  for_each_portable_letter(name, [&](char letter) { text += letter; });
  return text;
}

inline std::uint64_t hash_portable_name(std::string_view name) noexcept {
  std::uint64_t hash = 0;
  for_each_portable_letter(
      name, [&](char letter) { hash = mix_hash(hash, static_cast<unsigned char>(letter)); });
  return hash;
}

} // namespace muster::detail
