#include "support.hpp"

#include <deque>

namespace test {

void set_other_private(World& world, Entity entity, int value);
int get_other_private(World& world, Entity entity);

namespace {

struct Private {
  int value;
};

TEST(TypeIdentity, AnonymousTypesOfTwoFilesAreDistinct) {
  World world;
  const Entity entity = world.spawn();
  set_other_private(world, entity, 10);
  EXPECT_FALSE(world.has<Private>(entity));
  EXPECT_FALSE(world.has_resource<Private>());
  world.set(entity, Private{1});
  world.set_resource(Private{2});
  EXPECT_EQ(world.get<Private>(entity).value, 1);
  EXPECT_EQ(get_other_private(world, entity), 20);
}

TEST(TypeIdentity, LocalTypesOfOneNameAreDistinct) {
  World world;
  const Entity entity = world.spawn();
  {
    struct Local {
      int value;
    };
    world.set(entity, Local{1});
  }
  struct Local {
    int value;
  };
  EXPECT_FALSE(world.has<Local>(entity));
  EXPECT_EQ(world.query<Local>().count(), 0U);
}

template <int> struct Named {
  static constexpr Traits traits{.name = "Same"};
};

TEST(TypeIdentity, TwoTypesCannotShareAGivenName) {
  World world;
  const Entity entity = world.spawn(Named<1>{});
  EXPECT_ERROR(type_conflict, world.add<Named<2>>(entity));
  EXPECT_ERROR(type_conflict, world.query<Named<2>>());
  EXPECT_TRUE(world.has<Named<1>>(entity));
  World other;
  EXPECT_TRUE(other.has<Named<2>>(other.spawn(Named<2>{})));
}

TEST(TypeIdentity, TheOrderInWhichAWorldMetItsTypesChangesNothing) {
  const auto play = [](World& world) {
    world.spawn(Health{1}, Position{});
    world.spawn(Health{2});
    world.add<Frozen>(world.spawn(Position{}, Health{3}));
    std::vector<int> points;
    world.query<const Health>().each(
        [&](const Health& health) { points.push_back(health.points); });
    return points;
  };
  World first;
  World second;
  (void)first.query<Frozen, Position, Health>();
  (void)second.query<Health, Position, Frozen>();
  // Archetypes are ordered by their names. Saves rely on that order, so it can never change.
  EXPECT_EQ(play(first), (std::vector{2, 1, 3}));
  EXPECT_EQ(play(second), (std::vector{2, 1, 3}));
}

// Thousands of templates would take minutes to compile, so these types are made by hand.
TEST(TypeIdentity, ManyTypesWorkUpToTheLimit) {
  constexpr int count = 4096;
  std::deque<std::string> names;
  std::deque<detail::ComponentInfo> types;
  World world;
  EXPECT_GT(limits_of(world).component_types, count);
  limits_of(world).component_types = count;
  const detail::Route route{&detail::Handles::core(world)};
  const Entities entities = world.spawn_many(64);
  for (int number = 0; number < count; ++number) {
    detail::ComponentInfo& type = types.emplace_back(detail::component_info<int>);
    type.name = names.emplace_back("Type" + std::to_string(number));
    type.hash = detail::hash_text(type.name);
    type.storage = static_cast<Storage>(1 + (number % 3));
    const detail::Value value = detail::value_of<const int&>(number);
    detail::edit_component(route, detail::Verb::set, entities[number % 64], type, &value);
  }
  for (int number = 0; number < count; ++number) {
    const detail::Directory& directory = route.core->directory;
    ASSERT_EQ(*static_cast<int*>(directory.find(types[number], entities[number % 64])), number);
    ASSERT_EQ(directory.find(types[number], entities[(number + 1) % 64]), nullptr);
  }
  EXPECT_ERROR(limit, world.add<Health>(entities[0]));
}

TEST(TypeIdentity, ATypeWhoseShortcutIsTakenWorksAllTheSame) {
  using Mine = Number<Storage::bitmap>;
  detail::ComponentInfo squatter = detail::component_info<int>;
  squatter.hash = detail::component_info<Mine>.hash;
  World world;
  const Entity entity = world.spawn();
  detail::edit_component({&detail::Handles::core(world)}, detail::Verb::add, entity, squatter,
                         &detail::default_value<int>);
  EXPECT_FALSE(world.has<Mine>(entity));
  world.set(entity, Mine{1});
  world.set(entity, Mine{2});
  EXPECT_EQ(world.get<Mine>(entity).value, 2);
}

} // namespace
} // namespace test
