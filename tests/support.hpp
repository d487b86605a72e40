#pragma once

#include "base/memory.hpp"

#include <muster/muster.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace muster {

inline void PrintTo(Entity entity, std::ostream* out) {
  *out << entity.index() << 'v' << entity.generation();
}

} // namespace muster

namespace test {

using namespace muster;
using Log = std::vector<std::string>;
using Entities = std::vector<Entity>;

struct Position {
  float x = 0, y = 0;
};
struct Health {
  int points = 0;
};
struct Frozen {};

/// An int in one storage. `Kind` tells types of the same storage apart.
template <Storage Where, int Kind = 0> struct Number {
  static constexpr Traits traits{.storage = Where};
  int value = 0;
};

template <Storage Where> struct In {
  static constexpr Storage storage = Where;
};
using Storages = testing::Types<In<Storage::table>, In<Storage::bitmap>, In<Storage::sparse>>;
struct StorageNames {
  template <class T> static std::string GetName(int /*index*/) {
    constexpr std::array names{"", "table", "bitmap", "sparse"};
    return names[static_cast<std::size_t>(T::storage)];
  }
};

/// Declares a suite whose tests run once for each storage.
#define SUITE_FOR_EACH_STORAGE(Name)                                                               \
  template <class T> class Name : public testing::Test {};                                         \
  TYPED_TEST_SUITE(Name, Storages, StorageNames)

inline std::optional<Error> error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}
inline std::optional<Errc> code_of(const std::function<void()>& call) {
  const std::optional<Error> error = error_of(call);
  return error ? std::optional(error->code()) : std::nullopt;
}

#define EXPECT_ERROR(code, ...) EXPECT_EQ(code_of([&] { (void)(__VA_ARGS__); }), Errc::code)

#define EXPECT_MENTIONS(error, text)                                                               \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(text), std::string((error).value().what()))

template <class Range> auto list_of(const Range& range) {
  return std::vector(range.begin(), range.end());
}

/// Runs `calls` as the body of a loop would, so that they are queued, but needs no row.
inline void in_loop(World& world, const std::function<void()>& calls) {
  detail::Scope scope(detail::Handles::core(world), "test");
  calls();
  scope.close();
}

inline detail::Limits& limits_of(World& world) {
  return detail::Handles::core(world).directory.limits;
}

template <class Q> Entities sorted_matches(const Q& query) {
  Entities entities = query.entities();
  std::ranges::sort(entities);
  return entities;
}

/// Throws from the Nth step after arm(N).
class Fuse {
public:
  void arm(int steps) { left_ = steps; }
  void disarm() { left_ = -1; }
  [[nodiscard]] bool blown() const { return left_ < 0; }
  [[nodiscard]] bool step() { return left_ >= 0 && left_-- == 0; }

private:
  int left_ = -1;
};

/// Knows every block that it has handed out, and can be made to fail.
class CheckedMemory final : public std::pmr::memory_resource {
public:
  CheckedMemory() = default;
  CheckedMemory(const CheckedMemory&) = delete;
  CheckedMemory& operator=(const CheckedMemory&) = delete;
  ~CheckedMemory() override { EXPECT_EQ(bytes, 0U) << "leaked"; }

  std::size_t bytes = 0;
  std::size_t allocations = 0;
  Fuse fuse;

private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (fuse.step()) {
      throw std::bad_alloc();
    }
    void* block = std::pmr::new_delete_resource()->allocate(size, alignment);
    blocks_[block] = {size, alignment};
    bytes += size;
    ++allocations;
    return block;
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    EXPECT_EQ(blocks_.at(block), std::pair(size, alignment));
    blocks_.erase(block);
    bytes -= size;
    std::pmr::new_delete_resource()->deallocate(block, size, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::map<void*, std::pair<std::size_t, std::size_t>> blocks_;
};

/// Knows the address of every instance, so it notices a leak, a double death, and a move by memcpy.
class Witness {
public:
  static inline std::set<const Witness*> living;
  static inline int copies = 0;
  static inline Fuse fuse;
  struct Failure : std::exception {};

  explicit Witness(int number = 0) : value(number) { enter(); }
  Witness(const Witness& other) : value(other.checked()) {
    enter();
    ++copies;
  }
  Witness(Witness&& other) noexcept : value(std::exchange(other.value, -1)) { living.insert(this); }
  Witness& operator=(const Witness& other) = delete;
  Witness& operator=(Witness&& other) noexcept {
    value = std::exchange(other.value, -1);
    return *this;
  }
  ~Witness() { EXPECT_EQ(living.erase(this), 1U) << "destroyed twice, or never made"; }

  [[nodiscard]] int checked() const {
    EXPECT_TRUE(living.contains(this));
    return value;
  }

  int value;

private:
  void enter() {
    if (fuse.step()) {
      throw Failure();
    }
    EXPECT_TRUE(living.insert(this).second) << "made over a living value";
  }
};

template <Storage Where, int Kind = 0> struct Counted : Witness {
  static constexpr Traits traits{.storage = Where};
  using Witness::Witness;
};

} // namespace test
