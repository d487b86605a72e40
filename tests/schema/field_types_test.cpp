#include "support.hpp"

namespace test {
namespace {

struct Direction : NamedVector<double, "x", "y", "z"> {
  using NamedVector::NamedVector;
  void add(const Direction& other) {
    std::ranges::transform(span(), other.span(), span().begin(), std::plus<>());
  }
};
struct Mover {
  Direction heading;
};

TEST(Vec, IsReachedByIndexNameAndSpanAndUnderAUsersClass) {
  Direction direction{1, 2, 3};
  direction.add(direction);
  direction[0] = direction.get<"z">();
  EXPECT_EQ(list_of(direction.span()), (std::vector<double>{6, 4, 6}));
  World world;
  world.declare<Mover>();
  EXPECT_EQ(
      world.get(world.spawn(Mover{direction}), RuntimeType::of<Mover>().field<double>("heading.y")),
      4);
}

TEST(BoundedString, RefusesOverflowAndNeverSplitsACharacter) {
  using Short = BoundedString<4>;
  static_assert(std::is_trivially_copyable_v<Short> && sizeof(Short) == 6);
  Short text = "four";
  EXPECT_ERROR(limit, text = "fives");
  EXPECT_EQ(text.view(), "four");
  EXPECT_EQ(Short::truncated("ab\xe2\x82\xac").view(), "ab");
  EXPECT_EQ(Short::truncated("a\xe2\x82\xacz").view(), "a\xe2\x82\xac");
  EXPECT_TRUE(Short::truncated("ab") == Short(std::string("ab")));
}

struct Labelled {
  std::vector<Interned> names;
};

TEST(InternedStrings, AreCountedAndOnlyThoseHeldSurviveARebuild) {
  World world;
  world.declare<Labelled>();
  const Interner strings = world.strings();
  const Interned kept = strings.intern("held by a component");
  const Interned global = strings.intern("held by a resource");
  const Interned dropped = strings.intern(std::string(5000, 'x'));
  EXPECT_TRUE(strings.intern("held by a component") == kept && strings.intern("") == Interned{});
  EXPECT_TRUE(World().strings().intern("held by a component") == kept);
  world.spawn(Labelled{{kept}});
  world.set_resource(Labelled{{global}});
  world.compact();
  EXPECT_EQ(world.memory().strings.count, 3U);
  EXPECT_GT(world.memory().strings.bytes, 5000U);
  const CompactStats stats = world.compact({.strings = true});
  EXPECT_TRUE(stats.strings_dropped == 1 && stats.bytes_freed > 5000);
  EXPECT_EQ(strings.text(kept), "held by a component");
  EXPECT_EQ(strings.text(global), "held by a resource");
  EXPECT_ERROR(bad_argument, strings.text(dropped));
}

} // namespace
} // namespace test
