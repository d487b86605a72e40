#include "support.hpp"

#include <cstdlib>

namespace {

std::size_t heap_allocations = 0;

void* counted(std::size_t size, std::size_t alignment) {
  ++heap_allocations;
  return std::aligned_alloc(alignment, muster::detail::align_up(size + 1, alignment));
}

} // namespace

void* operator new(std::size_t size) { return counted(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return counted(size, alignof(std::max_align_t));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

namespace test {
namespace {

using Bit = Number<Storage::bitmap>;
using Pooled = Number<Storage::sparse>;

// A frame that takes every route, and ends as it began.
void add_busy_systems(World& world, Pipeline& pipeline) {
  world.set_resource(Health{}, "a name too long for the small string buffer");
  world.on_add<Pooled>([&](Entity entity, const Pooled&) { world.add<Frozen>(entity); });
  world.query<Pooled>().on_exit([](Entity) {});
  for (int count = 0; count < 5000; ++count) {
    world.spawn(Position{});
  }
  pipeline.add("a name too long for the small string buffer",
               [](Query<const Position> all, Commands commands) {
                 all.each_flexible([&](Entity entity, const Position&) {
                   commands.set(entity, Bit{1});
                   commands.destroy(commands.spawn(Health{}, Pooled{}));
                   commands.destroy_later(commands.clone(entity));
                 });
                 all.set_all(commands, Pooled{2});
                 all.add_all<Health>(commands);
               });
  pipeline.add("undo", [](World& same) {
    const auto all = same.query<const Position>();
    all.each_sorted([](const Position& position) { return position.x; },
                    [&](Entity entity, const Position&) { same.remove<Health>(entity); });
    all.each_chunk([](auto) {});
    for (auto [entity, position] : all) {
      same.remove<Pooled>(entity);
    }
    all.remove_all<Bit>();
    all.remove_all<Frozen>();
    ++same.resource<Health>("a name too long for the small string buffer").points;
  });
}

TEST(Heap, AWorldWithAResourceNeverTouchesTheHeap) {
  static std::array<std::byte, std::size_t{64} << 20> buffer;
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size(),
                                             std::pmr::null_memory_resource());
  const std::size_t before = heap_allocations;
  {
    World world{{.memory = &memory}};
    Pipeline pipeline{world};
    add_busy_systems(world, pipeline);
    pipeline.run(1);
    world.compact();
    world.clear({.events = true});
  }
  EXPECT_EQ(heap_allocations, before);
}

TEST(Heap, AWarmFrameAllocatesNothing) {
  World world;
  Pipeline pipeline{world};
  const std::size_t cold = heap_allocations;
  add_busy_systems(world, pipeline);
  for (int frame = 0; frame < 3; ++frame) {
    pipeline.run(1);
  }
  const std::size_t warm = heap_allocations;
  for (int frame = 0; frame < 5; ++frame) {
    pipeline.run(1);
  }
  EXPECT_GT(warm, cold);
  EXPECT_EQ(heap_allocations, warm);
}

} // namespace
} // namespace test
