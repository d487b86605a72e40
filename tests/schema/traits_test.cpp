#include "support.hpp"

#include <any>
#include <array>
#include <deque>
#include <memory>
#include <queue>
#include <variant>

namespace test {

struct Foreign {
  int value;
};

} // namespace test

template <>
inline constexpr muster::Traits muster::traits<test::Foreign>{.name = "Theirs",
                                                              .storage = Storage::sparse};

namespace test {
namespace {

struct Scratchpad {
  static constexpr Traits traits{.transient = true};
  int value;
};
struct HasFieldNamedTraits {
  int traits;
};

TEST(Traits, AutomaticStorageIsABitmapForEmptyAndTransientTypes) {
  World world;
  world.spawn(Health{}, Frozen{}, Scratchpad{}, Foreign{});
  EXPECT_EQ(world.memory().archetypes.at(0).components, (Log{"test::Health"}));
  EXPECT_EQ(detail::storage_of<HasFieldNamedTraits>, Storage::table);
}

TEST(Traits, ASpecialisationNamesATypeThatOneDoesNotOwn) {
  World world;
  const Entity entity = world.spawn();
  const std::string message = error_of([&] { (void)world.get<Foreign>(entity); })->what();
  EXPECT_NE(message.find("get<Theirs>"), std::string::npos);
}

using Owner = std::unique_ptr<int>;
struct Inventory {
  int coins = 3;
  std::vector<Owner> items;
};
struct Nested {
  std::string name;
  std::array<Inventory, 2> bags;
};
struct Tree {
  std::vector<Tree> children;
  std::optional<std::string> label;
  std::shared_ptr<Owner> shared;
  std::any anything;
  std::function<void()> action;
};
struct NoDefault {
  explicit NoDefault(int /*value*/) {}
};
struct Late {
  std::map<int, Owner> owned;
  NoDefault last;
};

// These all claim to be copyable.
static_assert(!detail::really_copyable<Inventory>());
static_assert(!detail::really_copyable<Nested>());
static_assert(!detail::really_copyable<Late>());
static_assert(!detail::really_copyable<std::queue<Owner>>());
static_assert(!detail::really_copyable<std::optional<std::deque<Owner>>>());
static_assert(!detail::really_copyable<std::variant<int, std::tuple<Inventory>>>());
static_assert(detail::really_copyable<Tree>());
static_assert(detail::really_copyable<std::map<std::string, std::vector<Tree>>>());

TEST(Traits, ATypeWhoseCopyWouldNotCompileIsMoveOnly) {
  World world;
  Inventory inventory;
  inventory.items.push_back(std::make_unique<int>(5));
  const Entity entity = world.spawn(std::move(inventory));
  world.add<Nested>(entity);
  EXPECT_EQ(*world.get<Inventory>(entity).items.at(0), 5);
  EXPECT_ERROR(not_copyable, world.clone(entity));

  Tree tree;
  tree.children.emplace_back().label = "leaf";
  EXPECT_EQ(world.get<Tree>(world.clone(world.spawn(tree))).children.at(0).label, "leaf");
}

} // namespace
} // namespace test
