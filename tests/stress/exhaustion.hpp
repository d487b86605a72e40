#pragma once

#include <atomic>
#include <stdexcept>

/// So many allocations pass, and then one fails. It is negative once that has happened.
inline std::atomic<long> until_failure{-1};
/// The allocations of such a thread neither fail nor count.
inline thread_local bool is_spared = false;

inline void require(bool holds, const char* what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}
