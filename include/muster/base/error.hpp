#pragma once

#include <muster/base/compiler.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace muster {

enum class Errc : std::uint8_t {
  dead_entity = 1,
  missing_component,
  missing_resource,
  during_iteration,
  disposed,
  cycle,
  limit,
  type_conflict,
  undeclared,
  bad_data,
  io,
  not_copyable,
  bad_argument,
  forbidden,
};

/// Thrown on misuse, in release builds too. A call that is refused has changed nothing. The error
/// of a queued edit or of a hook comes later, from the call that applies the queue, and that call
/// makes its other edits first.
class MUSTER_VISIBLE Error : public std::runtime_error {
public:
  Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Errc code() const noexcept { return code_; }

private:
  Errc code_;
};

using ErrorHandler = void (*)(const Error&);

/// For programs without exceptions: misuse calls `handler` and then aborts, in place of throwing.
/// Null restores the default. Applies to the whole process; returns the previous handler.
ErrorHandler set_error_handler(ErrorHandler handler) noexcept;

namespace detail {

[[noreturn]] MUSTER_COLD void raise(const Error& error);

} // namespace detail
} // namespace muster
