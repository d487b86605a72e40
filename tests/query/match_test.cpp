#include "query/plans.hpp"

#include "support.hpp"

namespace test {
namespace {

SUITE_FOR_EACH_STORAGE(Terms);

template <Storage Where> struct Four {
  using A = Number<Where, 1>;
  using B = Number<Where, 2>;

  template <class... Terms> Entities matches() { return sorted_matches(world.query<Terms...>()); }

  World world;
  Entity none = world.spawn();
  Entity a = world.spawn(A{1});
  Entity b = world.spawn(B{2});
  Entity both = world.spawn(A{3}, B{4});
};

TYPED_TEST(Terms, MatchAllNoneAndAny) {
  Four<TypeParam::storage> f;
  using A = typename decltype(f)::A;
  using B = typename decltype(f)::B;
  EXPECT_EQ(f.template matches<>(), (Entities{f.none, f.a, f.b, f.both}));
  EXPECT_EQ(f.template matches<const A>(), (Entities{f.a, f.both}));
  EXPECT_EQ((f.template matches<With<A, B>>()), (Entities{f.both}));
  EXPECT_EQ((f.template matches<Without<A, B>>()), (Entities{f.none}));
  EXPECT_EQ((f.template matches<AnyOf<A, B>>()), (Entities{f.a, f.b, f.both}));
  EXPECT_EQ((f.template matches<AnyOf<A, Health>, AnyOf<B, Frozen>>()), (Entities{f.both}));
  EXPECT_EQ((f.template matches<Optional<A>, Without<B>>()), (Entities{f.none, f.a}));
  EXPECT_EQ((f.template matches<A, Without<A>>()), Entities{});
}

TYPED_TEST(Terms, ADisabledComponentSatisfiesNoTermThatNeedsIt) {
  Four<TypeParam::storage> f;
  using A = typename decltype(f)::A;
  using B = typename decltype(f)::B;
  f.world.template enable<A>(f.a, false);
  f.world.set(f.a, A{5});
  f.world.template add<Position>(f.a);
  EXPECT_FALSE(f.world.template enabled<A>(f.a));
  EXPECT_EQ(f.world.template get<A>(f.a).value, 5);
  EXPECT_EQ(f.template matches<A>(), (Entities{f.both}));
  EXPECT_EQ((f.template matches<AnyOf<A, B>>()), (Entities{f.b, f.both}));
  EXPECT_EQ(f.template matches<Without<A>>(), (Entities{f.none, f.b}));
  EXPECT_EQ((f.template matches<A, IncludeDisabled>()), (Entities{f.a, f.both}));

  int sum = 0;
  const auto add = [&](const A* number) { sum += number != nullptr ? number->value : 0; };
  f.world.template query<Optional<const A>>().each(add);
  EXPECT_EQ(sum, 3);
  f.world.template query<Optional<const A>, IncludeDisabled>().each(add);
  EXPECT_EQ(sum, 3 + 8);

  f.world.template remove<A>(f.a);
  f.world.template add<A>(f.a);
  EXPECT_TRUE(f.world.template enabled<A>(f.a));
}

TYPED_TEST(Terms, ADisabledEntityMatchesNoQuery) {
  Four<TypeParam::storage> f;
  using A = typename decltype(f)::A;
  f.world.enable(f.both, false);
  f.world.template add<Position>(f.both);
  EXPECT_FALSE(f.world.enabled(f.both));
  EXPECT_EQ(f.template matches<>(), (Entities{f.none, f.a, f.b}));
  EXPECT_EQ((f.template matches<A, IncludeDisabled>()), (Entities{f.a, f.both}));
  f.world.enable(f.both, true);
  EXPECT_EQ(f.template matches<A>(), (Entities{f.a, f.both}));
}

TEST(Match, AQueryFindsArchetypesAndColumnsMadeAfterIt) {
  World world;
  const auto query = world.query<const Health, With<Frozen>>();
  const auto visits = [&] {
    int count = 0;
    query.each([&](const Health&) { ++count; });
    return count;
  };
  const Entity entity = world.spawn(Health{});
  EXPECT_EQ(visits(), 0);
  world.add<Frozen>(entity);
  EXPECT_EQ(visits(), 1);
  world.spawn(Health{}, Position{}, Frozen{});
  EXPECT_EQ(visits(), 2);
  world.clear();
  EXPECT_EQ(visits(), 0);
}

TEST(Match, EqualDescriptionsShareOneCache) {
  World world;
  const auto match_of = [&]<class... Ts>() {
    return detail::plan_query(detail::Handles::core(world), detail::query_key<Ts...>()).match;
  };
  EXPECT_EQ((match_of.operator()<Health, const Position, AnyOf<int, Frozen>>()),
            (match_of.operator()<AnyOf<Frozen, int>, With<Position, Health, Health>>()));
  EXPECT_NE(match_of.operator()<Health>(), match_of.operator()<Without<Health>>());
  EXPECT_NE(match_of.operator()<Health>(), (match_of.operator()<Health, IncludeDisabled>()));
}

} // namespace
} // namespace test
