#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace muster::detail {

/// For locks that are held for a few stores, where spinning beats a mutex.
class SpinLock {
public:
  void lock() noexcept {
    while (locked_.exchange(true, std::memory_order_acquire)) {
      std::this_thread::yield();
    }
  }
  void unlock() noexcept { locked_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> locked_{false};
};

} // namespace muster::detail
