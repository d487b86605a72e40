#pragma once

#include "storage/store.hpp"

#include <muster/query/terms.hpp>
#include <muster/types/type.hpp>

#include <unordered_map>

namespace muster::detail {

inline bool leaves(const RuntimeType& type, const ModuleUnload& unloading) {
  return unloading.takes(TypeAccess::info(type).component->module);
}

/// The declared types of one world. It keeps those that were defined at run time alive, along with
/// the keys of queries that were built from them.
class Declarations {
public:
  explicit Declarations(std::pmr::memory_resource& memory)
      : types(&memory), unknown(&memory), twins(&memory), keys_(&memory) {}

  /// Null if none has the name.
  [[nodiscard]] const RuntimeType* find(std::string_view name) const;
  /// Null if it is not declared. The built-in types always are.
  [[nodiscard]] RuntimeType type_of(const Component& component) const;
  /// Calls `visit(const RuntimeType&)` for each, unknown ones too.
  template <class Visit> void for_each(Visit visit) const {
    std::ranges::for_each(types, visit);
    std::ranges::for_each(unknown, visit);
  }
  /// Equal terms give the same key.
  const QueryKey& keep_key(std::span<const TermKey> terms);
  /// Drops the twins and keys that leave.
  void forget_module(const ModuleUnload& unloading) noexcept;

  Vector<RuntimeType> types;   ///< One for each component, by name.
  Vector<RuntimeType> unknown; ///< They came with a save.
  Vector<RuntimeType>
      twins; ///< Every run-time definition, and each other module's declaration of a type.

private:
  struct Key {
    QueryKey key;
    Vector<TermKey> terms;
  };

  std::pmr::unordered_multimap<std::uint64_t, Key> keys_;
};

} // namespace muster::detail
