#include "support.hpp"

namespace test {
namespace {

template <Storage Where> struct Mixed {
  static constexpr Traits traits{.storage = Where, .layout = Layout::fields};
  std::uint8_t small = 7;
  double wide = 0;
  std::array<std::int16_t, 3> triple{};
  Ref aim{};

  static Mixed of(std::size_t number) {
    return {static_cast<std::uint8_t>(number),
            static_cast<double>(number),
            {1, static_cast<std::int16_t>(number), 3}};
  }
  friend bool operator==(const Mixed&, const Mixed&) = default;
};

template <class T> class SplitIn : public testing::Test {};
using SplitStorages = testing::Types<In<Storage::table>, In<Storage::bitmap>>;
TYPED_TEST_SUITE(SplitIn, SplitStorages, StorageNames);

TYPED_TEST(SplitIn, ValuesSurviveEveryEditAndEachFieldIsAnAlignedArray) {
  using T = Mixed<TypeParam::storage>;
  World world;
  const Entities e = world.spawn_many(5000, [](std::size_t row) { return std::tuple{T::of(row)}; });
  std::size_t rows = 0;
  world.query<const T>().each_chunk([&](auto chunk) {
    const std::span<const double> wide = chunk.template field<&T::wide>();
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(wide.data()) % 64, 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(chunk.template field<&T::triple>().data()) % 64, 0U);
    EXPECT_EQ(wide.back(), static_cast<double>((rows += chunk.size()) - 1));
  });
  world.add<Health>(e[1]);
  world.remove<T>(e[2]);
  world.add<T>(e[2]);
  in_loop(world, [&] { world.set(e[3], T::of(33)); });
  const Entity copy = world.clone(e[4]);
  std::for_each(e.begin() + 10, e.end() - 1, [&](Entity entity) { world.destroy(entity); });
  world.compact({.min_bytes = 0});
  EXPECT_TRUE(world.get<T>(e[1]) == T::of(1) && world.get<T>(e[2]) == T{} &&
              world.get<T>(e[3]) == T::of(33));
  EXPECT_TRUE(world.get<T>(copy) == T::of(4) && world.get<T>(e.back()) == T::of(4999));
  world.query<With<T>>().set_all(T::of(8));
  EXPECT_TRUE(world.get<T>(copy) == T::of(8));
}

TYPED_TEST(SplitIn, EveryLoopWritesItsCopyBack) {
  using T = Mixed<TypeParam::storage>;
  World world{{.threads = 2}};
  const Entities e = world.spawn_many(5000, T{});
  const auto query = world.query<T>();
  const auto bump = [](T& value) { ++value.wide; };
  query.each(bump);
  query.each_flexible(bump);
  query.par_each(bump);
  query.each_sorted([](const T& value) { return value.small; }, bump);
  query.each_chunk([](auto chunk) {
    std::ranges::for_each(chunk.template field<&T::wide>(), [](double& wide) { ++wide; });
  });
  world.query<Optional<T>>().each([](T* value) { ++value->wide; });
  for (auto [entity, value] : query) {
    bump(value);
  }
  EXPECT_EQ(query.par_reduce(0.0, [](const T& value) { return value.wide; }), 7 * 5000);
  for (auto [entity, value] : query) {
    bump(value);
    break;
  }
  EXPECT_THROW(query.each([](T& value) { throw ++value.wide; }), double);
  world.get_mut<T>(e[0])->wide += 1;
  world.link<ChildOf>(e[1], e[0]);
  query.template each_parents_first<T>(
      [](T& value, const T* parent) { value.wide += parent != nullptr ? parent->wide : 0; });
  EXPECT_EQ(world.get<T>(e[1]).wide, 7 + 10);
}

TYPED_TEST(SplitIn, HooksReadersAndRefsSeeWholeValues) {
  using T = Mixed<TypeParam::storage>;
  World world;
  world.declare<T>();
  const auto removed = world.removed<T>();
  T heard;
  world.on_add<T>([&](Entity, const T& value) { heard = value; });
  const Entity target = world.spawn(T::of(5));
  EXPECT_TRUE(heard == T::of(5));
  const Entity holder = world.spawn(T{.aim = target});
  world.destroy(target);
  EXPECT_TRUE(removed.read().front().value == T::of(5));
  EXPECT_EQ(world.get<T>(holder).aim.previous(), target);
}

} // namespace
} // namespace test
