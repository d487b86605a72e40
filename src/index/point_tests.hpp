#pragma once

#include "index/point_grid.hpp"

#if MUSTER_TARGETS_AVX2
#include <immintrin.h>
#endif

// The tests of a search. Each has `take(first, end, out)`, which looks at up to `width` points,
// writes the numbers of those that pass, and returns how many they are. It may write `width`
// numbers. All the tests of a ball round alike.

namespace muster::detail {

template <class Real, std::size_t Axes> struct Ball {
  template <class Number>
  Ball(const PointGrid& grid, const Number* middle, Real reach) noexcept : radius(reach) {
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      points[axis] = grid.axis<Real>(axis);
      centre[axis] = static_cast<Real>(middle[axis]);
      lengths[axis] = length_of_axis<Real>(grid, axis);
    }
  }
  explicit Ball(const PointSearch& search) noexcept
      : Ball(search.grid, search.low, static_cast<Real>(search.high[0])) {}
  [[nodiscard]] Real gap(std::size_t axis, std::uint32_t point) const noexcept {
    return gap_between(points[axis][point], centre[axis], lengths[axis]);
  }

  const Real* points[Axes];
  Real centre[Axes];
  Real lengths[Axes];
  Real radius;
};

template <class Real, std::size_t Axes> struct BallTest : Ball<Real, Axes> {
  using Ball<Real, Axes>::Ball;
  static constexpr std::uint32_t width = 1;

  std::uint32_t take(std::uint32_t point, std::uint32_t /*end*/,
                     std::uint32_t* out) const noexcept {
    Real sum = 0;
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      sum += this->gap(axis, point) * this->gap(axis, point);
    }
    *out = point;
    return sum <= this->radius * this->radius ? 1 : 0;
  }
};

/// For a radius whose square would overflow.
template <class Real, std::size_t Axes> struct HugeBallTest : Ball<Real, Axes> {
  using Ball<Real, Axes>::Ball;
  static constexpr std::uint32_t width = 1;

  std::uint32_t take(std::uint32_t point, std::uint32_t /*end*/,
                     std::uint32_t* out) const noexcept {
    Real sum = 0;
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      sum += (this->gap(axis, point) / this->radius) * (this->gap(axis, point) / this->radius);
    }
    *out = point;
    return std::isinf(this->radius) || sum <= 1 ? 1 : 0;
  }
};

/// On a torus, a box whose low end is above its high end goes round the edge.
template <class Real, std::size_t Axes> struct BoxTest {
  explicit BoxTest(const PointSearch& given) noexcept : search(given) {}
  static constexpr std::uint32_t width = 1;

  std::uint32_t take(std::uint32_t point, std::uint32_t /*end*/,
                     std::uint32_t* out) const noexcept {
    bool is_inside = true;
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      const auto place = static_cast<double>(search.grid.axis<Real>(axis)[point]);
      is_inside &= (place >= search.low[axis]) + (place <= search.high[axis]) +
                       (search.low[axis] > search.high[axis]) >=
                   2;
    }
    *out = point;
    return is_inside ? 1 : 0;
  }

  const PointSearch& search;
};

#if MUSTER_TARGETS_AVX2

#define MUSTER_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]

/// For each byte, the places of its set bits, one in each byte from the lowest on.
inline constexpr std::array<std::uint64_t, 256> set_bit_places = [] {
  std::array<std::uint64_t, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::uint64_t place = 8; place-- > 0;) {
      table[bits] = (bits >> place & 1) != 0 ? (table[bits] << 8) | place : table[bits];
    }
  }
  return table;
}();

template <class Real, std::size_t Axes, bool Wrapped> struct WideBallTest : Ball<Real, Axes> {
  using Ball<Real, Axes>::Ball;
  static constexpr std::uint32_t width = 32 / sizeof(Real);

  MUSTER_AVX2 std::uint32_t take(std::uint32_t first, std::uint32_t end,
                                 std::uint32_t* out) const noexcept {
    return take_among(first, _bzhi_u32(UINT32_MAX, std::min(end - first, width)), out);
  }
  /// The same for the points that have a bit in `wanted`, which may have more bits than `width`.
  MUSTER_AVX2 std::uint32_t take_among(std::uint32_t first, std::uint32_t wanted,
                                       std::uint32_t* out) const noexcept {
    using Lanes [[gnu::vector_size(32)]] = Real;
    Lanes sum{};
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < Axes; ++axis) {
      Lanes gaps;
      std::memcpy(&gaps, this->points[axis] + first, sizeof(gaps));
      gaps -= this->centre[axis];
      if constexpr (Wrapped) {
        gaps = gaps < -gaps ? -gaps : gaps;
        const Lanes around = this->lengths[axis] - gaps;
        gaps = around < gaps ? around : gaps;
      }
      sum = axis == 0 ? gaps * gaps : sum + (gaps * gaps);
    }
    const auto passes = sum <= this->radius * this->radius;
    unsigned bits = 0;
    if constexpr (width == 8) {
      bits = static_cast<unsigned>(_mm256_movemask_ps(reinterpret_cast<__m256>(passes)));
    } else {
      bits = static_cast<unsigned>(_mm256_movemask_pd(reinterpret_cast<__m256d>(passes)));
    }
    bits &= wanted;
    const __m256i places =
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<long long>(set_bit_places[bits])));
    const __m256i numbers = _mm256_add_epi32(places, _mm256_set1_epi32(static_cast<int>(first)));
    std::memcpy(out, &numbers, width * sizeof(*out));
    return static_cast<std::uint32_t>(__builtin_popcount(bits));
  }
};

#endif

} // namespace muster::detail
