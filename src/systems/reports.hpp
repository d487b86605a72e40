#pragma once

#include "systems/system_registry.hpp"

#include <string>

// A pipeline, described for other programs. The registry's plan must be up to date.

namespace muster::detail {

std::string write_chrome_trace(const SystemRegistry& registry);
std::string write_graphviz(const SystemRegistry& registry);

} // namespace muster::detail
