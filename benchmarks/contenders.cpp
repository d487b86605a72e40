#include "harness.hpp"
#include "scene.hpp"

#include <cstdlib>
#include <stdexcept>

namespace bench {

// Read at run time, so that no contender's compiler can fold it into the loop.
volatile float step_source = 1.0F / 64;

namespace {

class Compile final : public Trial {
public:
  Compile(const std::string& library, const std::string& includes)
      : command_("'" BENCH_COMPILER "' -std=c++20 -O2 -DNDEBUG -c -o /dev/null -I'" + includes +
                 "' '" BENCH_SOURCES "/benchmarks/hello/" + library + ".cpp'") {}

  void run() override {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread exists during this workload.
    if (std::system(command_.c_str()) != 0) {
      throw std::runtime_error("this failed: " + command_);
    }
    ++compiled_;
  }
  std::uint64_t checksum() override { return compiled_; }

private:
  std::string command_;
  std::uint64_t compiled_ = 0;
};

} // namespace

Contenders contenders() {
  Contenders list;
  add_arrays(list);
  add_muster(list);
  add_systems(list);
  add_schemas(list);
  add_saving(list);
  add_kernels(list);
  add_reacting(list);
  list.add<Compile>("compile", "Muster", "muster", BENCH_SOURCES "/include");
#ifdef BENCH_ENTT
  add_entt(list);
  list.add<Compile>("compile", "EnTT", "entt", BENCH_ENTT);
#endif
  return list;
}

Build this_build() {
#if !defined(__OPTIMIZE__)
  return Build::debug;
#elif defined(__AVX2__)
  return Build::native;
#else
  return Build::baseline;
#endif
}

} // namespace bench
