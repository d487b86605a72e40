#pragma once

#include <muster/gpu/launcher.hpp>

#include <array>
#include <concepts>
#include <tuple>
#include <type_traits>
#include <utility>

namespace muster {
namespace detail {

template <class K>
concept KernelDefinition = requires {
  { K::kernel_body } -> std::convertible_to<const char*>;
  params_of(&K::call);
};

template <class P, class T = std::remove_cvref_t<P>> constexpr KernelParameter kernel_parameter() {
  using Is = KernelParameter::Is;
  if constexpr (std::same_as<T, Entity> || std::same_as<T, Time>) {
    static_assert(!std::is_reference_v<P>, "muster: a kernel takes its Entity and Time by value");
    return {std::same_as<T, Time> ? Is::time : Is::entity};
  } else {
    static_assert(is_plain<T> && !std::is_empty_v<T> && !std::is_pointer_v<T> &&
                      (!std::is_reference_v<P> || declared_storage_of<T> != Storage::sparse),
                  "muster: a kernel's components and uniforms must be trivially copyable, and no "
                  "pointers, tags or sparse; give tags as filters");
    if constexpr (std::is_reference_v<P>) {
      return {std::is_const_v<std::remove_reference_t<P>> ? Is::read : Is::written, &schema_of<T>(),
              &component_info<T>};
    } else {
      return {Is::uniform, &schema_of<T>()};
    }
  }
}

template <class P>
using ComponentIn =
    std::conditional_t<std::is_reference_v<P>, TypeList<std::remove_reference_t<P>>, TypeList<>>;
template <class P>
using UniformIn = std::conditional_t<kernel_parameter<P>().is == KernelParameter::Is::uniform,
                                     TypeList<P>, TypeList<>>;

template <class K, class Parameters, class Components, class Uniforms, class... Filters>
class KernelSystem;

template <class K, class... Ps, class... Cs, class... Us, class... Filters>
class KernelSystem<K, TypeList<Ps...>, TypeList<Cs...>, TypeList<Us...>, Filters...> {
  static_assert(std::same_as<DataTerms<Filters...>, TypeList<>>,
                "muster: a kernel's components are its parameters; after it come only filters, "
                "such as With<T>");
  static_assert(all_distinct<std::remove_cvref_t<Ps>...>, "muster: a kernel takes each type once");

public:
  void initialize(World& world) { launcher_.attach(world); }

  void execute(Query<Cs..., Filters...> rows, Time time, Res<const Us>... uniforms) {
    const std::tuple<Time, Us...> values{time, *uniforms...};
    const std::array<const void*, sizeof...(Ps)> arguments{address_of<Ps>(values)...};
    if (!launcher_.run(Handles::rows_of(rows), arguments)) {
      rows.par_each([values](Entity entity, Cs&... components) {
        std::tuple<Entity&, Cs&...> row{entity, components...};
        K::call(pick<Ps>(row, values)...);
      });
    }
  }

protected:
  KernelSystem(const gpu::Device& device, const gpu::KernelOptions& options)
      : launcher_({K::kernel_name, K::kernel_parameters, K::kernel_body, parameters}, device,
                  options) {}

  Launcher launcher_;

private:
  static constexpr std::array<KernelParameter, sizeof...(Ps)> parameters{kernel_parameter<Ps>()...};
  template <class P>
  static constexpr bool is_of_row = std::is_reference_v<P> || std::same_as<P, Entity>;

  template <class P> static const void* address_of([[maybe_unused]] const auto& values) noexcept {
    if constexpr (is_of_row<P>) {
      return nullptr;
    } else {
      return &std::get<P>(values);
    }
  }
  template <class P>
  MUSTER_INLINE static auto& pick([[maybe_unused]] auto& row,
                                  [[maybe_unused]] const auto& values) noexcept {
    if constexpr (is_of_row<P>) {
      return std::get<P&>(row);
    } else {
      return std::get<P>(values);
    }
  }
};

template <class K, class... Filters, class... Ps>
KernelSystem<K, TypeList<Ps...>, decltype((TypeList<>{} + ... + ComponentIn<Ps>{})),
             decltype((TypeList<>{} + ... + UniformIn<Ps>{})), Filters...>*
    kernel_system_of(TypeList<Ps...>);

template <class K, class... Filters>
using KernelSystemFor =
    std::remove_pointer_t<decltype(kernel_system_of<K, Filters...>(params_of(&K::call)))>;

} // namespace detail

namespace gpu {

/// A system that runs a MUSTER_KERNEL for each entity that has its components and passes the
/// filters. Errors, from the first run: bad_argument, with the compiler's log; io; limit.
template <detail::KernelDefinition K, detail::Term... Filters>
class Kernel : public detail::KernelSystemFor<K, Filters...> {
public:
  explicit Kernel(const Device& device, const KernelOptions& options = {})
      : detail::KernelSystemFor<K, Filters...>(device, options) {}

  /// Where the last run was, and why. Reach the kernel through Pipeline::get.
  [[nodiscard]] Backend backend() const noexcept { return this->launcher_.backend(); }
  [[nodiscard]] const std::string& reason() const noexcept { return this->launcher_.reason(); }
  /// The OpenCL program.
  [[nodiscard]] std::string source() const { return this->launcher_.source(); }
};

} // namespace gpu
} // namespace muster
