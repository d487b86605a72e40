#pragma once

#include "snapshot/format.hpp"
#include "snapshot/game.hpp"
#include "support.hpp"

#include <filesystem>
#include <fstream>

namespace test {

using Bytes = std::vector<std::byte>;

#define ASSERT_OK(...)                                                                             \
  if (const auto& outcome = (__VA_ARGS__); !outcome)                                               \
  FAIL() << outcome.error().what()

template <class T> std::optional<Error> refusal(const Result<T>& result) {
  return result ? std::nullopt : std::optional(result.error());
}

/// An uncompressed save whose bytes were changed, with its size and hash put right.
inline Bytes resealed(Bytes bytes) {
  bytes.resize(bytes.size() - 8);
  return detail::seal(std::move(bytes), {});
}

class Folder {
public:
  Folder() { std::filesystem::create_directories(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("muster-test-" + std::to_string(std::random_device()()));
};

inline std::string text_of_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace test
