#pragma once

#include <cstddef>
#include <cstdint>

namespace muster::detail {

inline constexpr unsigned row_bits = 12;
inline constexpr std::uint32_t max_chunk_rows = 1U << row_bits;
inline constexpr unsigned max_threads = 1024;

/// Where a world answers with Errc::limit. Tests narrow these to reach them.
struct Limits {
  std::uint32_t entities = 1'000'000'000;
  std::uint32_t generation = UINT32_MAX;
  std::uint32_t component_types = 1U << 16;
  /// A location has 30 bits for chunk and row, and chunk 0 stands for "no row yet".
  std::uint32_t chunks = (1U << (30 - row_bits)) - 1;
  /// Past this, the stamps of a component are renumbered at the next chance.
  std::uint32_t stamp = 1U << 31;
  /// Calls that hooks may cause in a chain, on top of an allowance for the size of the world.
  std::size_t chained_calls = std::size_t{1} << 20;
};

} // namespace muster::detail
