#pragma once

#include "snapshot/image.hpp"

namespace muster::detail {

/// Migrates and checks an image from outside, and loads it. All errors of the data come before the
/// first change. It needs an open scope, whose end applies what the hooks queued.
EntityMap load_image(Host& host, Image& image, const LoadOptions& options, Budget& budget);

/// Runs `load()` in a scope, and returns its errors with `source` named. Those of hooks are thrown.
template <class Load>
auto guarded(Host& host, const std::string& source, Load load) -> Result<decltype(load())> {
  Scope scope(host);
  std::optional<Result<decltype(load())>> result;
  try {
    result.emplace(load());
  } catch (const Error& error) {
    result.emplace(Error(error.code(), "muster: " + source + error.what()));
  }
  scope.close();
  return std::move(*result);
}

} // namespace muster::detail
