#pragma once

#include <muster/systems/task.hpp>
#include <muster/systems/tasks.hpp>

#include <concepts>
#include <coroutine>
#include <exception>
#include <utility>

// What a Task awaits. Waiting inside a loop is a during_iteration error.

namespace muster {
namespace detail {

[[noreturn]] MUSTER_COLD void fail_bad_seconds();

struct FramesWait {
  using IsWait = void;

  [[nodiscard]] bool await_ready() const noexcept { return count <= 0; }
  template <class Promise> MUSTER_INLINE void await_suspend(std::coroutine_handle<Promise> task) {
    if (count == 1) {
      task.promise().require_no_loop();
    } else {
      task.promise().wait(Wait::frames);
      task.promise().state->amount = count;
    }
  }
  static void await_resume() noexcept {}

  double count;
};

struct SecondsWait {
  using IsWait = void;

  static bool await_ready() noexcept { return false; }
  template <class Promise> void await_suspend(std::coroutine_handle<Promise> task) {
    if (!(length > 0 || length <= 0)) {
      fail_bad_seconds();
    }
    task.promise().wait(Wait::seconds);
    task.promise().state->amount = length;
  }
  static void await_resume() noexcept {}

  double length;
};

template <class F> class UntilWait final : TaskTest {
public:
  using IsWait = void;

  explicit UntilWait(F test) : test_(std::move(test)) {}

  bool await_ready() { return holds(); }
  template <class Promise> void await_suspend(std::coroutine_handle<Promise> task) {
    task.promise().wait(Wait::until);
    state_ = task.promise().state;
    state_->until = this;
  }
  void await_resume() {
    if (state_ != nullptr && state_->until_error) {
      std::rethrow_exception(std::exchange(state_->until_error, nullptr));
    }
  }

private:
  bool holds() override { return static_cast<bool>(test_()); }

  F test_;
  TaskState* state_ = nullptr;
};

struct HandleWait {
  using IsWait = void;

  static bool await_ready() noexcept { return false; }
  template <class Promise> bool await_suspend(std::coroutine_handle<Promise> task) noexcept {
    state = task.promise().state;
    return false;
  }
  [[nodiscard]] TaskHandle await_resume() const noexcept { return handle_of(*state); }

  TaskState* state = nullptr;
};

struct CancelWait {
  using IsWait = void;

  static bool await_ready() noexcept { return false; }
  template <class Promise> void await_suspend(std::coroutine_handle<Promise> task) noexcept {
    task.promise().state->wait = Wait::cancel;
  }
  static void await_resume() noexcept {}
};

} // namespace detail

/// Waits for `count` runs of the task's system, and not at all for less than 1.
template <std::integral Count> [[nodiscard]] detail::FramesWait frames(Count count) noexcept {
  return {static_cast<double>(count)};
}

/// Waits until the deltas of its system's runs add up to `length`, and at least for one run.
/// Error: bad_argument, for NaN.
[[nodiscard]] inline detail::SecondsWait seconds(double length) noexcept { return {length}; }

/// Waits until `test()` is true, which is asked now and then once in each run.
template <std::predicate F> [[nodiscard]] detail::UntilWait<F> until(F test) {
  return detail::UntilWait<F>(std::move(test));
}

/// Gives the running task its own TaskHandle, without waiting.
[[nodiscard]] inline detail::HandleWait this_task() noexcept { return {}; }

/// Cancels the running task here and now, along with the coroutines that await it.
[[nodiscard]] inline detail::CancelWait cancel_task() noexcept { return {}; }

} // namespace muster
