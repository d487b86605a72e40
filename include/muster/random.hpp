#pragma once

#include <muster/base/hide_macros.hpp>

// Random numbers that follow from who asks and when, and not from the order of asking.

#include <muster/base/compiler.hpp>
#include <muster/base/entity.hpp>

#include <concepts>
#include <cstdint>

namespace muster {

/// A short stream of random numbers. Make one where it is needed, as in a loop's callback. Equal
/// keys give equal numbers on every platform and in every release. It is a generator for `<random>`
/// too.
class Random {
public:
  using result_type = std::uint64_t;

  /// `stream` keeps apart the uses that one agent has in one tick. The identity is mixed in last,
  /// so a loop works out the rest only once.
  MUSTER_INLINE constexpr Random(std::uint64_t seed, std::uint64_t identity, std::uint64_t tick = 0,
                                 std::uint64_t stream = 0) noexcept
      : state_(absorb(absorb(absorb(absorb(0, seed), stream), tick), identity)) {}
  MUSTER_INLINE constexpr Random(std::uint64_t seed, Entity identity, std::uint64_t tick = 0,
                                 std::uint64_t stream = 0) noexcept
      : Random(seed, identity.bits(), tick, stream) {}

  /// The next 64 bits.
  MUSTER_INLINE constexpr std::uint64_t operator()() noexcept {
    return scramble(state_ += golden_step);
  }
  static constexpr std::uint64_t min() noexcept { return 0; }
  static constexpr std::uint64_t max() noexcept { return UINT64_MAX; }

  /// From 0 up to 1, and never 1.
  template <std::floating_point T = float> constexpr T uniform() noexcept {
    return sizeof(T) == sizeof(float) ? static_cast<T>((*this)() >> 40) * static_cast<T>(0x1p-24)
                                      : static_cast<T>((*this)() >> 11) * static_cast<T>(0x1p-53);
  }
  template <std::floating_point T> constexpr T between(T low, T high) noexcept {
    return low + ((high - low) * uniform<T>());
  }
  /// A whole number from 0 up to `bound`, and never `bound` unless that is 0. None is favoured.
  MUSTER_INLINE constexpr std::uint32_t below(std::uint32_t bound) noexcept {
    for (;;) {
      const std::uint64_t scaled = ((*this)() >> 32) * bound;
      if (const auto rest = static_cast<std::uint32_t>(scaled);
          rest >= bound || rest >= (0U - bound) % bound) {
        return static_cast<std::uint32_t>(scaled >> 32);
      }
    }
  }
  constexpr bool chance(double probability) noexcept { return uniform<double>() < probability; }

private:
  // These are the constants of SplitMix64. Each part of the key passes through its mixer.
  static constexpr std::uint64_t golden_step = 0x9e37'79b9'7f4a'7c15U;

  MUSTER_INLINE static constexpr std::uint64_t scramble(std::uint64_t bits) noexcept {
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11ebU;
    return bits ^ (bits >> 31);
  }
  MUSTER_INLINE static constexpr std::uint64_t absorb(std::uint64_t state,
                                                      std::uint64_t part) noexcept {
    return scramble((state + golden_step) ^ part);
  }

  std::uint64_t state_;
};

} // namespace muster

#include <muster/base/restore_macros.hpp>
