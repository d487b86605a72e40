#pragma once

#include <muster/systems/params.hpp>
#include <muster/systems/system.hpp>
#include <muster/world/world.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace muster {
namespace detail {
class PipelineState;
}

struct PipelineOptions {
  /// Whether a tick ends with world.flush(). Turn it off for a pipeline that only draws.
  bool flush = true;
  /// Whether to time each system, at the cost of two clock reads for each run.
  bool profile = false;
};

struct SystemTiming {
  std::string name;
  std::uint64_t runs = 0;
  double seconds = 0; ///< Over all runs, with the time to apply its Commands.
};

/// Systems that run in order on one world. It follows the world through moves; after the world's
/// end, and once moved from, its calls are `disposed` errors.
class Pipeline {
public:
  explicit Pipeline(World& world, const PipelineOptions& options = {});
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  /// `system` is a callable or an object with `execute`. Its parameters say what it uses.
  /// Errors: bad_argument for a name in use, during_iteration while this pipeline runs.
  template <detail::Callable S> void add(std::string_view name, S system) {
    add(name, detail::maker_of(system));
  }

  /// One tick. If a system throws, its Commands are applied and the rest of the tick is skipped.
  void run(float delta);

  /// The names of the systems, in the order in which they run.
  [[nodiscard]] std::vector<std::string> order() const;
  /// In the same order. All zero without `profile`.
  [[nodiscard]] std::vector<SystemTiming> timings() const;

private:
  void add(std::string_view name, detail::SystemMaker maker);
  [[nodiscard]] detail::PipelineState& state(const char* call) const;
  void end() noexcept;

  detail::WorldRef world_;
  detail::PipelineState* state_;
};

} // namespace muster
