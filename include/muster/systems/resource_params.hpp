#pragma once

#include <muster/base/literal.hpp>
#include <muster/query/terms.hpp>

#include <cstddef>
#include <string_view>

namespace muster {
namespace detail {

struct Handles;

template <class T> class ResourcePointer {
public:
  T& operator*() const noexcept { return *value_; }
  T* operator->() const noexcept { return value_; }

protected:
  explicit ResourcePointer(T* value) noexcept : value_(value) {}

private:
  T* value_;
};

} // namespace detail

/// A system's pointer to a resource of the world. If there is none when the system is due to run,
/// the error is missing_resource.
template <detail::MaybeConst T, detail::Literal Name = "">
class Res : public detail::ResourcePointer<T> {
  friend struct detail::Handles;
  explicit Res(T* value) noexcept : detail::ResourcePointer<T>(value) {}
};

/// The same for a resource of the system's pipeline.
template <detail::MaybeConst T, detail::Literal Name = "">
class Scoped : public detail::ResourcePointer<T> {
  friend struct detail::Handles;
  explicit Scoped(T* value) noexcept : detail::ResourcePointer<T>(value) {}
};

} // namespace muster
