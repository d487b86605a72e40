#pragma once

#include <muster/base/compiler.hpp>

#include <atomic>
#include <concepts>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

// A task is a chain of coroutines, each awaiting the next. Every wait returns to the runner, which
// resumes the innermost, so neither a deep chain nor a long loop grows the stack.

namespace muster {
namespace detail {

class PromiseBase;
class TaskMemory;

/// What a coroutine asked for when it last gave up control. It resumes with `next_run` set, so that
/// the commonest wait writes nothing.
enum class Wait : std::uint8_t { next_run, frames, seconds, until, step, cancel, end };

class TaskTest {
public:
  virtual bool holds() = 0;

protected:
  ~TaskTest() = default;
};

/// The loops that are open on this thread, against those that were when the task was resumed.
struct LoopGauge {
  const std::uint32_t* depth = nullptr;
  std::uint32_t before = 0;
};

/// The part of a started task that its waits write.
struct TaskState {
  std::coroutine_handle<> leaf;
  const LoopGauge* loops = nullptr;
  Wait wait = Wait::next_run;
  std::atomic<std::uint8_t> flags{0}; ///< The runner's, here to share the cache line.
  double amount = 0;                  ///< Of frames or seconds.
  TaskTest* until = nullptr;
  PromiseBase* innermost = nullptr;
  std::exception_ptr until_error;
};

[[noreturn]] MUSTER_COLD void fail_wait_in_loop();
[[noreturn]] MUSTER_COLD void fail_empty_task(const char* call);

/// Owns a coroutine's frame.
class TaskOwner {
public:
  TaskOwner() = default;
  TaskOwner(TaskOwner&& other) noexcept { adopt(std::exchange(other.promise_, nullptr)); }
  TaskOwner& operator=(TaskOwner&& other) noexcept {
    TaskOwner taken(std::move(other));
    reset();
    adopt(std::exchange(taken.promise_, nullptr));
    return *this;
  }
  ~TaskOwner() { reset(); }

  void adopt(PromiseBase* promise) noexcept;
  void reset() noexcept;
  [[nodiscard]] PromiseBase* promise() const noexcept { return promise_; }

private:
  PromiseBase* promise_ = nullptr;
};

/// What a task may await. An empty base in its place would have g++ print a note on ARM.
template <class T>
concept TaskWait = requires { typename T::IsWait; };

template <class T> class ChildWait;

class PromiseBase {
public:
  PromiseBase() noexcept;
  PromiseBase(const PromiseBase&) = delete;
  PromiseBase& operator=(const PromiseBase&) = delete;
  ~PromiseBase() { leave_unstarted(); }

  /// From the world's pool inside a system that has Tasks, and else from the heap.
  static void* operator new(std::size_t size); // NOLINT(misc-new-delete-overloads)
  static void operator delete(void* frame, std::size_t size) noexcept;

  static std::suspend_always initial_suspend() noexcept { return {}; }
  [[nodiscard]] std::suspend_always final_suspend() const noexcept {
    state->wait = Wait::end;
    return {};
  }
  void unhandled_exception() noexcept { error = std::current_exception(); }

  template <class Awaited> auto await_transform(Awaited&& awaited) {
    using Plain = std::remove_cvref_t<Awaited>;
    if constexpr (requires { typename Plain::promise_type::Returned; }) {
      return ChildWait<typename Plain::promise_type::Returned>(std::move(awaited.frame_));
    } else if constexpr (TaskWait<Plain>) {
      return Plain(std::forward<Awaited>(awaited));
    } else {
      static_assert(TaskWait<Plain>,
                    "muster: a Task can await frames, seconds, until, this_task, cancel_task or "
                    "another Task");
      return std::suspend_never{};
    }
  }

  /// Error: during_iteration, if the task has a loop open.
  MUSTER_INLINE void require_no_loop() const {
    if (*state->loops->depth != state->loops->before) [[unlikely]] {
      fail_wait_in_loop();
    }
  }
  void wait(Wait kind) const {
    require_no_loop();
    state->wait = kind;
  }
  /// Makes this the innermost coroutine of `task`.
  void join(TaskState& task) noexcept;

  TaskState* state = nullptr;
  PromiseBase* parent = nullptr;
  TaskOwner* owner = nullptr;
  std::coroutine_handle<> self;
  std::exception_ptr error;

private:
  friend class TaskMemory;
  void leave_unstarted() noexcept;

  // A pool lists its frames that no system owns, to end those that would outlive it.
  TaskMemory* memory_;
  PromiseBase* previous_ = nullptr;
  PromiseBase* next_ = nullptr;
};

template <class T> struct PromiseOf : PromiseBase {
  using Returned = T;
  template <class Arg = T> void return_value(Arg&& value) {
    result.emplace(std::forward<Arg>(value));
  }

  std::optional<T> result;
};
template <> struct PromiseOf<void> : PromiseBase {
  using Returned = void;
  static void return_void() noexcept {}
};

template <class T> class ChildWait {
public:
  explicit ChildWait(TaskOwner child) : child_(std::move(child)) {
    if (child_.promise() == nullptr) {
      fail_empty_task("co_await");
    }
  }

  static bool await_ready() noexcept { return false; }
  template <class Promise> void await_suspend(std::coroutine_handle<Promise> parent) noexcept {
    child_.promise()->join(*parent.promise().state);
  }
  T await_resume() {
    auto& promise = static_cast<PromiseOf<T>&>(*child_.promise());
    if (promise.error) {
      std::rethrow_exception(promise.error);
    }
    if constexpr (!std::is_void_v<T>) {
      return std::move(promise.result).value(); // NOLINT(bugprone-unchecked-optional-access)
    }
  }

private:
  TaskOwner child_;
};

template <class T>
concept TaskResult = std::is_void_v<T> || (std::is_object_v<T> && std::move_constructible<T>);

} // namespace detail

/// A coroutine that gives a T to the task that awaits it. It does nothing until it is started by
/// Tasks::start or awaited, either of which uses it up. An exception goes to the awaiting task, or
/// with none to the caller of start or run.
template <detail::TaskResult T> class [[nodiscard]] TaskOf {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): the language fixes the name.
  struct promise_type : detail::PromiseOf<T> {
    TaskOf get_return_object() noexcept {
      this->self = std::coroutine_handle<promise_type>::from_promise(*this);
      TaskOf task;
      task.frame_.adopt(this);
      return task;
    }
  };

  TaskOf() = default;

private:
  friend class detail::PromiseBase;
  friend class Tasks;

  detail::TaskOwner frame_;
};

using Task = TaskOf<void>;

} // namespace muster
