#pragma once

#include <muster/gpu/launcher.hpp>

#include <cstdint>
#include <string>

// The program has the kernels `whole_tiles` and `masked_tiles`. Each takes the list of tiles, the
// number of its first one, and then an argument for each parameter: a buffer, or the value.
//
// A tile is up to 256 rows of one chunk, in 64-bit words: the first row, the chunk's span, a mask
// of 4 words, and for each buffer the offset in bytes of the chunk's column.

namespace muster::detail {

inline constexpr std::uint32_t tile_rows = 256;
inline constexpr std::size_t tile_heading = 2 + (tile_rows / word_bits);

struct DeviceTime {
  float delta;
  std::uint32_t padding;
  double elapsed;
  std::uint64_t tick;
};

inline bool takes_buffer(const KernelParameter& parameter) noexcept {
  return parameter.is <= KernelParameter::Is::entity;
}

/// Error: bad_argument, for a type or parameter that OpenCL cannot have.
std::string opencl_source(const KernelText& text);

} // namespace muster::detail
