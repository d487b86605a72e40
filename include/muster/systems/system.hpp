#pragma once

#include <muster/base/box.hpp>
#include <muster/systems/params.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

namespace muster::detail {

class SystemBody : public Boxed {
public:
  virtual void run(const SystemContext& context) = 0;

protected:
  ~SystemBody() = default;
};

template <class R, class... Ps> TypeList<Ps...> params_of(R (*)(Ps...));
template <class R, class C, class... Ps> TypeList<Ps...> params_of(R (C::*)(Ps...));
template <class R, class C, class... Ps> TypeList<Ps...> params_of(R (C::*)(Ps...) const);

template <class S>
concept HasExecute = requires { params_of(&S::execute); };

/// The parameter types of a system, or void if they cannot be told.
template <class S> auto find_params() {
  if constexpr (HasExecute<S>) {
    return decltype(params_of(&S::execute)){};
  } else if constexpr (requires { params_of(&S::operator()); }) {
    return decltype(params_of(&S::operator())){};
  } else if constexpr (requires(S function) { params_of(function); }) {
    return decltype(params_of(std::declval<S>())){};
  }
}

template <class P> using ParamFor = Param<std::remove_cvref_t<P>>;

template <class P>
concept KnownParam = ParamFor<P>::known && requires(ParamFor<P> param, SystemContext context) {
  { param.get(context) } -> std::convertible_to<P>;
};

template <class List> inline constexpr bool all_known = false;
template <class... Ps> inline constexpr bool all_known<TypeList<Ps...>> = (KnownParam<Ps> && ...);

template <class S, class List> class SystemOf;

template <class S, class... Ps> class SystemOf<S, TypeList<Ps...>> final : public SystemBody {
public:
  template <class Arg>
  SystemOf([[maybe_unused]] const SystemContext& context, Arg&& system)
      : params_{ParamFor<Ps>(context)...}, system_(std::forward<Arg>(system)) {}

  void run(const SystemContext& context) override {
    run(context, std::index_sequence_for<Ps...>{});
  }

private:
  template <std::size_t... Position>
  void run([[maybe_unused]] const SystemContext& context,
           std::index_sequence<Position...> /*all*/) {
    if constexpr (HasExecute<S>) {
      static_cast<void>(system_.execute(std::get<Position>(params_).get(context)...));
    } else {
      static_cast<void>(system_(std::get<Position>(params_).get(context)...));
    }
  }

  std::tuple<ParamFor<Ps>...> params_;
  S system_;
};

/// Makes a system's body once the core has its context ready.
struct SystemMaker {
  Box<SystemBody> (*make)(const SystemContext& context, std::pmr::memory_resource& memory,
                          void* system) = nullptr;
  void* system = nullptr;
};

template <class S> SystemMaker maker_of(S& system) {
  using Params = decltype(find_params<S>());
  if constexpr (std::is_void_v<Params>) {
    static_assert(!std::is_void_v<Params>,
                  "muster: a system is a function, or an object with one operator() or execute, "
                  "whose parameters have named types (no auto)");
    return {};
  } else if constexpr (!all_known<Params>) {
    static_assert(all_known<Params>,
                  "muster: a system's parameters can be Query, Time, Res, Commands and World&");
    return {};
  } else {
    return {[](const SystemContext& context, std::pmr::memory_resource& memory, void* source) {
              return Box<SystemBody>::make<SystemOf<S, Params>>(
                  memory, context, std::move(*static_cast<S*>(source)));
            },
            std::addressof(system)};
  }
}

} // namespace muster::detail
