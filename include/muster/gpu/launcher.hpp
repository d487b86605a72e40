#pragma once

#include <muster/gpu/device.hpp>
#include <muster/muster.hpp>

#include <memory>
#include <span>
#include <string>

namespace muster {
namespace gpu {

enum class Backend : std::uint8_t {
  automatic, ///< The device, if there is one and the query has `min_rows` matches. Else the CPU.
  cpu,
  gpu, ///< With no device, the first run is an `io` error.
};

struct KernelOptions {
  Backend backend = Backend::automatic;
  std::size_t min_rows = 50'000;
};

} // namespace gpu

namespace detail {

struct KernelParameter {
  enum class Is : std::uint8_t { read, written, entity, time, uniform };

  Is is;
  const Schema* schema = nullptr;
  const ComponentInfo* component = nullptr;
};

struct KernelText {
  const char* name;
  const char* parameter_list;
  const char* body;
  std::span<const KernelParameter> parameters;
};

class DeviceKernel;

/// The part of gpu::Kernel that needs no types.
class Launcher {
public:
  Launcher(const KernelText& text, gpu::Device device, const gpu::KernelOptions& options);
  Launcher(Launcher&& other) noexcept;
  Launcher& operator=(Launcher&& other) noexcept;
  ~Launcher();

  /// Builds the kernel, if the device may be used.
  void attach(World& world);
  /// Returns false if the CPU has to do the work. There is an argument for each parameter, which
  /// counts for the time and the uniforms alone.
  bool run(const QueryRows& rows, std::span<const void* const> arguments);

  [[nodiscard]] gpu::Backend backend() const noexcept { return backend_; }
  [[nodiscard]] const std::string& reason() const noexcept { return reason_; }
  [[nodiscard]] std::string source() const;

private:
  KernelText text_;
  gpu::Device device_;
  gpu::KernelOptions options_;
  std::unique_ptr<DeviceKernel> kernel_;
  gpu::Backend backend_ = gpu::Backend::automatic;
  std::string reason_ = "it has not run yet";
};

} // namespace detail
} // namespace muster
