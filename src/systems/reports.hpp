#pragma once

#include "systems/roster.hpp"

#include <string>

// A pipeline, described for other programs. The roster's plan must be up to date.

namespace muster::detail {

std::string write_chrome_trace(const Roster& roster);
std::string write_graphviz(const Roster& roster);

} // namespace muster::detail
