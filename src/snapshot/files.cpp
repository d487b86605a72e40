#include "snapshot/format.hpp"

#include <cerrno>
#include <cstdio>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace muster::detail {

namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void reject_io(const char* action, const fs::path& path,
                            std::error_code code = {errno, std::generic_category()}) {
  reject(std::string("cannot ") + action + ' ' + path.string() + ": " + code.message(), Errc::io);
}

File open_file(const fs::path& path, const char* mode) {
#ifdef _WIN32
  return {_wfopen(path.c_str(), fs::path(mode).c_str()), &std::fclose};
#else
  return {std::fopen(path.c_str(), mode), &std::fclose};
#endif
}

bool sync_file(std::FILE* file) noexcept {
#ifdef _WIN32
  return _commit(_fileno(file)) == 0;
#else
  return fsync(fileno(file)) == 0;
#endif
}

// Makes the rename last through a power cut. Not every file system can, and the save is whole
// anyway.
void sync_folder([[maybe_unused]] const fs::path& folder) noexcept {
#ifndef _WIN32
  if (const int descriptor = open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
      descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
#endif
}

bool write_all(std::FILE* file, std::span<const std::byte> bytes) noexcept {
  return std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0;
}

} // namespace

Bytes read_file(const fs::path& path, Budget& budget) {
  const File file = open_file(path, "rb");
  if (file == nullptr) {
    reject_io("read", path);
  }
  std::error_code no_size;
  const std::uintmax_t expected = fs::file_size(path, no_size);
  Bytes bytes;
  for (std::uintmax_t piece = no_size ? 65'536 : expected + 1; std::feof(file.get()) == 0;
       piece = 65'536) {
    const std::size_t before = bytes.size();
    budget.spend(piece, 1);
    bytes.resize(before + static_cast<std::size_t>(piece));
    bytes.resize(before + std::fread(&bytes[before], 1, bytes.size() - before, file.get()));
    if (std::ferror(file.get()) != 0) {
      reject_io("read", path);
    }
  }
  return bytes;
}

void replace_file(const fs::path& path, std::span<const std::byte> bytes) {
  std::error_code code;
  const fs::file_status old = fs::status(path, code);
  if (fs::exists(old) && !fs::is_regular_file(old)) { // A device or pipe must stay what it is.
    if (const File file = open_file(path, "wb"); file == nullptr || !write_all(file.get(), bytes)) {
      reject_io("write", path);
    }
    return;
  }
  const fs::path resolved = fs::exists(old) ? fs::canonical(path, code) : fs::path();
  const fs::path& target = resolved.empty() ? path : resolved;
  const fs::path draft =
      target.parent_path() / (".muster-" + std::to_string(std::random_device()()) + ".tmp");
  File file = open_file(draft, "wbx");
  if (file == nullptr) {
    reject_io("write", path);
  }
  OnExit undo([&] {
    file.reset();
    fs::remove(draft, code);
  });
  if (fs::exists(old)) {
    fs::permissions(draft, old.permissions(), code);
  }
  if (!write_all(file.get(), bytes) || !sync_file(file.get()) || std::fclose(file.release()) != 0) {
    reject_io("write", path);
  }
  fs::rename(draft, target, code);
  if (code) {
    reject_io("replace", path, code);
  }
  undo.dismiss();
  sync_folder(target.parent_path());
}

Result<void> try_replace_file(const fs::path& path, std::span<const std::byte> bytes) {
  try {
    replace_file(path, bytes);
  } catch (const Error& error) {
    return Error(error.code(), std::string("muster: ") + error.what());
  }
  return {};
}

} // namespace muster::detail
