#pragma once

#include <rapidcheck.h>

#include <cstdlib>
#include <functional>

#ifdef __OPTIMIZE__
#define TEST_CASES "60"
#else
#define TEST_CASES "12"
#endif

namespace test {

/// Checks a property from a fixed seed, unless RC_PARAMS asks for another run.
inline bool check_property(const std::function<void()>& property) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread exists yet.
  setenv("RC_PARAMS", "seed=1 max_size=60 max_success=" TEST_CASES, 0);
  return rc::check([&] { property(); });
}

inline rc::Gen<int> below(int bound) { return rc::gen::resize(100, rc::gen::inRange(0, bound)); }

} // namespace test
