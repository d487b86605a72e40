#pragma once

#include <muster/base/limits.hpp>
#include <muster/base/type_map.hpp>
#include <muster/storage/component.hpp>
#include <muster/storage/entity_index.hpp>

#include <memory_resource>
#include <new>

namespace muster::detail {

/// The path from a type and a handle to a value: the part of storage that is inlined into programs.
class Directory {
public:
  explicit Directory(std::pmr::memory_resource& memory) noexcept
      : entities(memory, limits), components(memory) {}

  /// Null if this module has not used T in this world. The other look-ups see all modules.
  template <class T> [[nodiscard]] MUSTER_INLINE Component* known() const noexcept {
    constexpr std::uint64_t hash = component_id<T>.hash;
    return components.find(component_info<T>, hash);
  }

  /// Null if the entity is dead or has no T.
  template <class T> [[nodiscard]] MUSTER_INLINE T* find(Entity entity) const {
    if (const Component* component = known<T>()) [[likely]] {
      const Location location = entities.locate(entity);
      const ColumnTable::Entry& entry = component->columns.guess(location.chunk());
      if (entry.chunk == location.chunk()) [[likely]] {
        if (storage_of<T> != Storage::table && !test_bit(entry.present, location.row())) {
          return nullptr;
        }
        return &value_at<T>(entry.cells, location.row());
      }
      if (entry.column == nullptr) {
        return nullptr;
      }
    }
    return static_cast<T*>(find(component_info<T>, entity));
  }

  template <class T> [[nodiscard]] MUSTER_INLINE bool has(Entity entity) const {
    if (const Component* component = known<T>()) [[likely]] {
      const Location location = entities.locate(entity);
      const ColumnTable::Entry& entry = component->columns.guess(location.chunk());
      if (entry.chunk == location.chunk()) [[likely]] {
        return storage_of<T> == Storage::table || test_bit(entry.present, location.row());
      }
      if (entry.column == nullptr) {
        return false;
      }
    }
    return find(component_info<T>, entity) != nullptr;
  }

  [[nodiscard]] Component* find(const ComponentInfo& type) const;
  [[nodiscard]] void* find(const ComponentInfo& type, Entity entity) const;
  [[nodiscard]] void* find(const Component& component, Entity entity) const noexcept;
  /// False if the entity is dead or has no such component.
  [[nodiscard]] bool is_enabled(const ComponentInfo& type, Entity entity) const;

  template <class T> MUSTER_INLINE static T& value_at(std::byte* cells, std::size_t row) noexcept {
    if constexpr (storage_of<T> == Storage::sparse) {
      return *static_cast<T*>(reinterpret_cast<void**>(cells)[row]);
    } else {
      return reinterpret_cast<T*>(cells)[row];
    }
  }

  Limits limits;
  EntityIndex entities;
  TypeMap<Component> components;
};

} // namespace muster::detail
