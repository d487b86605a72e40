#pragma once

// Every compiler-specific construct stands here, with a standard fallback.

// clang-cl does not define __GNUC__, but has its extensions.
#if defined(__GNUC__) || defined(__clang__)
#define MUSTER_GNU 1
#else
#define MUSTER_GNU 0
#endif

#if defined(_MSC_VER) && defined(_M_X64) && !defined(_M_ARM64EC)
#define MUSTER_MICROSOFT_X64 1
#include <intrin.h>
#else
#define MUSTER_MICROSOFT_X64 0
#endif

#if MUSTER_GNU
#define MUSTER_INLINE [[gnu::always_inline]] inline
#define MUSTER_INLINE_LAMBDA __attribute__((always_inline))
#define MUSTER_NOINLINE [[gnu::noinline]]
#define MUSTER_COLD [[gnu::cold]]
#define MUSTER_PURE [[gnu::pure]]
#define MUSTER_SIGNATURE __PRETTY_FUNCTION__
#elif defined(_MSC_VER)
#define MUSTER_INLINE __forceinline
#define MUSTER_INLINE_LAMBDA [[msvc::forceinline]]
#define MUSTER_NOINLINE __declspec(noinline)
#define MUSTER_COLD __declspec(noinline)
#define MUSTER_PURE
#define MUSTER_SIGNATURE __FUNCSIG__
#else
#define MUSTER_INLINE inline
#define MUSTER_INLINE_LAMBDA
#define MUSTER_NOINLINE
#define MUSTER_COLD
#define MUSTER_PURE
#define MUSTER_SIGNATURE __PRETTY_FUNCTION__
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define MUSTER_VISIBLE [[gnu::visibility("default")]]
#define MUSTER_PER_MODULE [[gnu::visibility("hidden")]]
#else
#define MUSTER_VISIBLE
#define MUSTER_PER_MODULE
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define MUSTER_EXCEPTIONS 1
#else
#define MUSTER_EXCEPTIONS 0
#endif

// At -O2, g++ vectorises no loop that needs a run-time alias check or a scalar tail, and inlines
// only a small callback. So row loops ask for the dynamic cost model, and for the inlining limits
// of -O3. That level would switch -Ofast's mathematics off, so it is left out where any is on.
// g++'s `flatten` is no help, as it inlines all that the callback can reach. That of clang goes one
// deep.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define MUSTER_ROW_LOOP [[gnu::flatten, gnu::noinline]]
#elif defined(__GNUC__) && defined(__OPTIMIZE__) &&                                                \
    (defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__)
#define MUSTER_ROW_LOOP                                                                            \
  [[gnu::noinline, gnu::optimize("tree-vectorize", "vect-cost-model=dynamic")]]
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
#define MUSTER_ROW_LOOP [[gnu::noinline, gnu::optimize("O3", "vect-cost-model=dynamic")]]
#else
#define MUSTER_ROW_LOOP
#endif

// A short loop that is not vectorised can take half as long again, by where the linker puts it.
// Unrolled, it is fast in any place. g++ unrolls only a body without branches, so a long callback
// is seldom copied. clang would copy any.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define MUSTER_UNROLLED _Pragma("GCC unroll 4")
#else
#define MUSTER_UNROLLED
#endif

// Whether one function can be compiled for AVX2. MSVC cannot do that. On Windows, g++ may spill a
// 32-byte vector to a stack that it has not aligned (its bug 54412). Muster's CMake target has the
// assembler turn those moves into unaligned ones, and then defines MUSTER_UNALIGNED_MOVES.
#if MUSTER_GNU && defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(MUSTER_NO_AVX2) &&      \
    (defined(__clang__) || !defined(_WIN32) || defined(MUSTER_UNALIGNED_MOVES))
#define MUSTER_TARGETS_AVX2 1
#else
#define MUSTER_TARGETS_AVX2 0
#endif

// A second copy of each row loop, chosen at run time. It leaves FMA out, so both copies round
// alike and results do not depend on the processor.
#if MUSTER_TARGETS_AVX2 && !defined(__AVX2__)
#define MUSTER_HAS_WIDE_LOOP 1
#define MUSTER_WIDE_LOOP [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#else
#define MUSTER_HAS_WIDE_LOOP 0
#define MUSTER_WIDE_LOOP
#endif

namespace muster::detail {

inline constexpr unsigned cache_line = 64;

MUSTER_INLINE void prefetch([[maybe_unused]] const void* address) noexcept {
#if MUSTER_GNU
  __builtin_prefetch(address);
#elif MUSTER_MICROSOFT_X64
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

/// Lets the compiler drop the caller's test for null.
template <class T> MUSTER_INLINE T* assume_not_null(T* pointer) noexcept {
#if MUSTER_GNU
  if (pointer == nullptr) {
    __builtin_unreachable();
  }
#elif defined(_MSC_VER)
  __assume(pointer != nullptr);
#endif
  return pointer;
}

/// Whether this processor runs code marked MUSTER_WIDE_LOOP.
inline bool processor_runs_wide_loops() noexcept {
#if MUSTER_MICROSOFT_X64 &&                                                                        \
    defined(__clang__) // clang-cl does not link the library of the builtins.
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  constexpr int popcnt_and_xgetbv = (1 << 23) | (1 << 27);
  constexpr int bmi_avx2_and_bmi2 = (1 << 3) | (1 << 5) | (1 << 8);
  if ((basic[2] & popcnt_and_xgetbv) != popcnt_and_xgetbv) {
    return false;
  }
  unsigned saved_state = 0; // The system must keep both halves of the registers.
  asm volatile("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
  return (saved_state & 6) == 6 && (extended[1] & bmi_avx2_and_bmi2) == bmi_avx2_and_bmi2;
#elif defined(__GNUC__) && defined(__x86_64__)
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
  return false;
#endif
}

} // namespace muster::detail
