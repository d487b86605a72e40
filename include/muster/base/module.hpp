#pragma once

#include <muster/base/compiler.hpp>

#include <span>

namespace muster::detail {

/// Each executable and shared library has its own, whose address stands for it.
MUSTER_PER_MODULE inline char module_marker = 0;

using Module = const char*;

/// Modules whose code and data are about to go. A type defined at run time counts as a module.
struct ModuleUnload {
  [[nodiscard]] bool takes(Module module) const noexcept {
    for (const Module other : modules) { // NOLINT(readability-use-anyofallof): spares <algorithm>.
      if (other == module) {
        return true;
      }
    }
    return false;
  }

  std::span<const Module> modules;
};

} // namespace muster::detail
