#pragma once

#include "base/memory.hpp"

#include <chrono>
#include <cstdint>
#include <thread>

namespace muster::detail {

/// The time that one system has taken, in all and in its latest runs.
class Profile {
public:
  using Clock = std::chrono::steady_clock;
  struct Span {
    Clock::time_point start;
    Clock::duration length;
    std::thread::id thread;
    std::uint64_t tick;
    bool commands; ///< The applying of its ParallelCommands, in place of a run.
  };

  Profile(std::pmr::memory_resource& memory, bool on) : spans(&memory) {
    spans.reserve(on ? kept_spans : 0);
  }

  void note(Clock::time_point start, std::uint64_t tick, bool commands) noexcept {
    const Span span{start, Clock::now() - start, std::this_thread::get_id(), tick, commands};
    spent += span.length;
    runs += commands ? 0 : 1;
    if (spans.size() < kept_spans) {
      spans.push_back(span);
    } else {
      spans[oldest_++ % kept_spans] = span;
    }
  }

  Vector<Span> spans;
  Clock::duration spent{};
  std::uint64_t runs = 0;

private:
  static constexpr std::size_t kept_spans = 256;

  std::size_t oldest_ = 0;
};

} // namespace muster::detail
