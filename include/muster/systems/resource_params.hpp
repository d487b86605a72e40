#pragma once

#include <muster/query/terms.hpp>

#include <cstddef>
#include <string_view>

namespace muster {
namespace detail {

struct Handles;

/// A string literal as a template argument.
template <std::size_t Size> struct Literal {
  constexpr Literal(const char (&text)[Size]) noexcept {
    for (std::size_t at = 0; at < Size; ++at) {
      letters[at] = text[at];
    }
  }
  [[nodiscard]] constexpr std::string_view view() const noexcept { return {letters, Size - 1}; }

  char letters[Size]{};
};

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
