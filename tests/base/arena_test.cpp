#include "base/arena.hpp"

#include "support.hpp"

#include <cstring>

namespace test {
namespace {

TEST(Arena, BlocksAreAlignedAndApartAndReusedAfterARewind) {
  CheckedMemory memory;
  detail::Arena arena(memory);
  const auto fill = [&] {
    std::vector<std::span<char>> pieces;
    for (std::size_t at = 1; at < 60; ++at) {
      const std::size_t alignment = std::size_t{1} << (at % 11);
      pieces.emplace_back(static_cast<char*>(arena.take(at * at, alignment)), at * at);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pieces.back().data()) % alignment, 0U);
      std::ranges::fill(pieces.back(), static_cast<char>(at));
    }
    for (std::size_t at = 1; at < 60; ++at) {
      EXPECT_EQ(std::ranges::count(pieces[at - 1], static_cast<char>(at)), at * at);
    }
    arena.rewind({});
  };
  fill();
  const std::size_t allocations = memory.allocations;
  fill();
  EXPECT_EQ(memory.allocations, allocations);
}

} // namespace
} // namespace test
