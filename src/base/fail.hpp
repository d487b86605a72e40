#pragma once

#include <muster/base/entity.hpp>
#include <muster/base/error.hpp>

#include <optional>
#include <string_view>

namespace muster::detail {

/// The call that an error message names, as in `get<Velocity>(entity 12v3)`.
struct Call {
  std::string_view name{};
  std::string_view type{};
  std::optional<Entity> entity{};
  std::string_view label{}; ///< The name of a system or resource.
};

/// As in "entity 12v3".
std::string describe(Entity entity);

[[noreturn]] MUSTER_COLD void fail(Errc code, const Call& call, std::string_view reason);
[[noreturn]] MUSTER_COLD void fail_dead(const Call& call);
[[noreturn]] MUSTER_COLD void fail_disposed(const Call& call);
[[noreturn]] MUSTER_COLD void fail_missing(const Call& call, std::string_view advice);
[[noreturn]] MUSTER_COLD void fail_limit(const Call& call, std::uint64_t limit,
                                         std::string_view things);

} // namespace muster::detail
