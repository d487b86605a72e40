#pragma once

#include <muster/base/box.hpp>
#include <muster/base/type_id.hpp>
#include <muster/edits/core.hpp>
#include <muster/schema/value.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace muster::detail {

class Resources;

struct ResourceKey {
  const TypeId* type;
  std::string_view name;
};

struct ResourceBody : Boxed {
  /// A load or rollback has taken it away. It stays, as systems may hold its address.
  bool hidden = false;
};

template <class T> struct ResourceOf final : ResourceBody {
  template <class Arg>
  ResourceOf(std::in_place_t /*tag*/, Arg&& argument) : value(std::forward<Arg>(argument)) {}

  T value;
};

/// Error: disposed.
Resources& resources_of(WorldCore& core, const char* call);
/// The same, if the resource exists or can be added now.
Resources& resources_to_set(WorldCore& core, const ResourceKey& key);
ResourceBody* find_resource(const Resources& resources, const ResourceKey& key);
/// Also one that is hidden.
ResourceBody* find_resource_to_set(const Resources& resources, const ResourceKey& key);
/// Error: missing_resource.
ResourceBody& require_resource(const Resources& resources, const ResourceKey& key);
void add_resource(Resources& resources, const ResourceKey& key, Box<ResourceBody> body);

template <class T> T& value_of(ResourceBody& body) noexcept {
  return static_cast<ResourceOf<T>&>(body).value;
}

template <class Arg>
std::remove_cvref_t<Arg>& set_resource(Resources& resources, std::pmr::memory_resource& memory,
                                       Arg&& argument, std::string_view name) {
  using T = std::remove_cvref_t<Arg>;
  const ResourceKey key{&type_id<T>, name};
  if (ResourceBody* known = find_resource_to_set(resources, key)) {
    overwrite(value_of<T>(*known), std::forward<Arg>(argument));
    known->hidden = false;
    return value_of<T>(*known);
  }
  auto body =
      Box<ResourceBody>::make<ResourceOf<T>>(memory, std::in_place, std::forward<Arg>(argument));
  T& value = value_of<T>(*body);
  add_resource(resources, key, std::move(body));
  return value;
}

} // namespace muster::detail
