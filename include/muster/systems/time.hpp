#pragma once

#include <cstdint>
#include <string_view>

namespace muster {

/// The pipeline's clock, as a system sees it.
struct Time {
  float delta = 0;          ///< Seconds in this tick.
  double elapsed = 0;       ///< Seconds in all ticks so far, this one included.
  std::uint64_t tick = 0;   ///< Counts from 0.
  std::string_view stage{}; ///< Valid as long as the pipeline.
};

} // namespace muster
