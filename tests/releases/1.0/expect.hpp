#pragma once

#include <cstdio>
#include <source_location>

inline int failures = 0;

inline void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) {
    std::printf("%s:%u: not so\n", where.file_name(), static_cast<unsigned>(where.line()));
    ++failures;
  }
}
