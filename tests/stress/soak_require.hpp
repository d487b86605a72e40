#pragma once

#include <source_location>
#include <stdexcept>
#include <string>

namespace soak {

inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) {
    throw std::logic_error(std::string(where.file_name()) + ':' + std::to_string(where.line()) +
                           ": the world and the model differ");
  }
}

} // namespace soak
