#include "fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  fuzz::FUZZ_READER({bytes, size});
  return 0;
}
