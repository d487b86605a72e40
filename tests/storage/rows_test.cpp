#include "support.hpp"

#include <memory>

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(AwkwardTypes);

/// Takes a T through every route that makes, moves or ends a value.
template <class T> void take_every_route(World& world, const std::function<T(int)>& make) {
  Entities entities;
  for (int number = 0; number < 70; ++number) {
    entities.push_back(world.spawn(make(number)));
  }
  world.spawn_many(5, [&](std::size_t) { return std::tuple{make(100), Health{}}; });
  in_loop(world, [&] {
    world.spawn(make(101));
    world.set(entities[0], make(102));
    world.destroy(entities[1]);
    world.set(entities[1], make(103));
  });
  world.set(entities[2], make(104));
  world.add<Position>(entities[3]);
  world.remove<T>(entities[4]);
  world.destroy(entities[5]);
  world.flush();
  world.query<With<Health>>().template remove_all<Health>();
  for (std::size_t at = 10; at < 60; ++at) {
    world.destroy(entities[at]);
  }
  world.compact({.min_bytes = 0});
}

std::multiset<int> survivors() {
  return {102, 104, 3,  6,  7,  8,   9,   60,  61,  62,  63, 64,
          65,  66,  67, 68, 69, 100, 100, 100, 100, 100, 101};
}

template <class T>
std::multiset<int> values_in(World& world, const std::function<int(const T&)>& read) {
  std::multiset<int> values;
  world.query<const T>().each([&](const T& value) { values.insert(read(value)); });
  return values;
}

template <Storage Where> struct alignas(256) Aligned {
  static constexpr Traits traits{.storage = Where};
  explicit Aligned(int number) : value(number) {}
  Aligned(const Aligned& other) : value(other.read()) { (void)read(); }
  Aligned& operator=(const Aligned& other) = default;
  [[nodiscard]] int read() const {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(this) % 256, 0U);
    return value;
  }
  int value;
};

TYPED_TEST(AwkwardTypes, AnOverAlignedValueIsAlignedEverywhere) {
  using T = Aligned<TypeParam::storage>;
  World world;
  take_every_route<T>(world, [](int number) { return T(number); });
  EXPECT_EQ(values_in<T>(world, &T::read), survivors());
}

template <Storage Where> struct MoveOnly {
  static constexpr Traits traits{.storage = Where};
  std::unique_ptr<int> value;
};

TYPED_TEST(AwkwardTypes, AMoveOnlyValueTakesEveryRouteButClone) {
  using T = MoveOnly<TypeParam::storage>;
  World world;
  take_every_route<T>(world, [](int number) { return T{std::make_unique<int>(number)}; });
  EXPECT_EQ(values_in<T>(world, [](const T& owner) { return *owner.value; }), survivors());
  const std::size_t size = world.size();
  EXPECT_ERROR(not_copyable, world.clone(world.query<T>().entities().front()));
  EXPECT_EQ(world.size(), size);
}

TYPED_TEST(AwkwardTypes, InstancesBalanceAndAreNeverCopiedOrMovedAsBytes) {
  using T = Counted<TypeParam::storage>;
  Witness::copies = 0;
  {
    World world;
    take_every_route<T>(world, [](int number) { return T(number); });
    EXPECT_EQ(values_in<T>(world, &T::checked), survivors());
    EXPECT_EQ(Witness::living.size(), survivors().size());
  }
  EXPECT_EQ(Witness::living.size(), 0U);
  EXPECT_EQ(Witness::copies, 0);
}

template <Storage Where> struct Fixed {
  static constexpr Traits traits{.storage = Where};
  const int value;
  std::string text;
};

TYPED_TEST(AwkwardTypes, AValueThatCannotBeAssignedIsReplaced) {
  using T = Fixed<TypeParam::storage>;
  World world;
  take_every_route<T>(world, [](int number) { return T{number, std::string(40, 'x')}; });
  EXPECT_EQ(values_in<T>(world, [](const T& fixed) { return fixed.value; }), survivors());
}

TYPED_TEST(AwkwardTypes, AnLvalueIsCopiedOnce) {
  using T = Counted<TypeParam::storage>;
  World world;
  T value(4);
  Witness::copies = 0;
  const Entity entity = world.spawn(value);
  world.set(entity, value);
  world.set(world.spawn(), value);
  in_loop(world, [&] { world.set(entity, value); });
  EXPECT_EQ(Witness::copies, 4);
  EXPECT_EQ(value.checked(), 4);
}

SUITE_FOR_EACH_STORAGE(Aliasing);

template <Storage Where> struct Text {
  static constexpr Traits traits{.storage = Where};
  std::string text;
  std::vector<Text> parts{};
};
template <Storage Where> struct Wrapper {
  Text<Where> inner;
};

TYPED_TEST(Aliasing, AnArgumentFromTheWorldKeepsTheValueItHadOnEntry) {
  using T = Text<TypeParam::storage>;
  using Outer = Wrapper<TypeParam::storage>;
  const std::string text(50, 'a');
  World world;
  const Entity first = world.spawn(T{text});
  for (int count = 0; count < 200; ++count) {
    ASSERT_EQ(world.get<T>(world.spawn(world.get<T>(first))).text, text);
  }
  EXPECT_EQ(world.get<T>(world.spawn_many(500, world.get<T>(first)).back()).text, text);

  world.set(first, world.get<T>(first));
  world.set(first, std::move(world.get_mut<T>(first)));
  EXPECT_EQ(world.get<T>(first).text, text);

  world.get_mut<T>(first).parts.push_back({text + "b"});
  world.set(first, std::move(world.get_mut<T>(first).parts[0]));
  EXPECT_EQ(world.get<T>(first).text, text + "b");

  // The argument lies in the row that the call moves.
  const Entity wrapped = world.spawn(Outer{{text + "c"}});
  world.set(wrapped, world.get<Outer>(wrapped).inner);
  EXPECT_EQ(world.get<T>(wrapped).text, text + "c");

  const Entities others = {world.spawn(Outer{{text + "d"}}), world.spawn(Outer{})};
  world.query<With<Outer>, Without<T>>().set_all(world.get<Outer>(others[0]).inner);
  EXPECT_EQ(world.get<T>(others[1]).text, text + "d");

  in_loop(world, [&] {
    world.destroy(wrapped);
    world.set(first, world.get<T>(wrapped));
    world.get_mut<T>(wrapped).text = "later";
  });
  EXPECT_EQ(world.get<T>(first).text, text + "c");
}

TEST(Rows, ASparseValueKeepsItsAddress) {
  using T = Number<Storage::sparse>;
  World world;
  const Entities entities = world.spawn_many(3000, T{1});
  const T* address = &world.get<T>(entities.back());
  for (std::size_t at = 0; at + 1 < entities.size(); ++at) {
    world.destroy(entities[at]);
  }
  world.flush();
  world.add<Position>(entities.back());
  world.set(entities.back(), T{2});
  world.compact({.min_bytes = 0});
  EXPECT_EQ(&world.get<T>(entities.back()), address);
  EXPECT_EQ(address->value, 2);
}

TEST(Rows, SpawnsFillTheLowestHoleAndFlushMovesTheLastRows) {
  World world;
  const Entities e = world.spawn_many(6, Health{});
  world.destroy(e[3]);
  world.destroy(e[0]);
  world.destroy(e[1]);
  const Entity filler = world.spawn(Health{});
  EXPECT_EQ(world.query<Health>().entities(), (Entities{filler, e[2], e[4], e[5]}));
  world.flush();
  EXPECT_EQ(world.query<Health>().entities(), (Entities{filler, e[5], e[2], e[4]}));
}

TEST(Rows, StableRowsMoveOnlyInCompact) {
  using Bit = Number<Storage::bitmap>;
  World world{{.stable_rows = true}};
  const Entities entities = world.spawn_many(100, Health{7}, Bit{8});
  const Health* health = &world.get<Health>(entities.back());
  const Bit* bit = &world.get<Bit>(entities.back());
  world.spawn_many(10'000, Health{});
  world.query<Without<Bit>>().destroy_all();
  world.destroy(entities[0]);
  world.flush();
  EXPECT_EQ(&world.get<Health>(entities.back()), health);
  EXPECT_EQ(&world.get<Bit>(entities.back()), bit);
  world.compact();
  EXPECT_EQ(world.query<Health>().entities().front(), entities.back());
  EXPECT_EQ(world.get<Bit>(entities.back()).value, 8);
}

TEST(Rows, AHugeComponentGetsChunksOfFewRows) {
  struct Huge {
    std::array<char, 1 << 20> bytes;
  };
  World world;
  const Entities entities = world.spawn_many(9);
  world.query<>().add_all<Huge>();
  world.get_mut<Huge>(entities[8]).bytes.back() = 'x';
  world.destroy(entities[0]);
  world.flush();
  EXPECT_EQ(world.get<Huge>(entities[8]).bytes.back(), 'x');
  EXPECT_LT(world.memory().reserved, std::size_t{12} << 20);
}

} // namespace
} // namespace test
