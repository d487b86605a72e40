#pragma once

#include <muster/base/compiler.hpp>

#include <cstddef>

namespace muster {

/// Lends a world the threads of a job system. Results never depend on how it runs the jobs.
class MUSTER_VISIBLE Executor {
public:
  /// Numbered pieces of work. None of them waits for another.
  class Jobs {
  public:
    virtual void operator()(std::size_t number) const noexcept = 0;

  protected:
    ~Jobs() = default;
  };

  virtual ~Executor() = default;

  /// How many jobs can run at once. It is asked once; at 1 or less, `run` is never called.
  [[nodiscard]] virtual unsigned concurrency() const = 0;

  /// Calls `jobs(number)` once for each number below `count`, in any order and on any threads, and
  /// returns when all have ended. Jobs call `run` themselves, so the caller has to take work too,
  /// or every thread could be left waiting.
  virtual void run(std::size_t count, const Jobs& jobs) = 0;
};

} // namespace muster
