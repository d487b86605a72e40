#include "snapshot/saves.hpp"

#include <muster/json.hpp>

namespace test {
namespace {

template <Storage Where, std::uint32_t Version = 0> struct Atlas {
  static constexpr Traits traits{.name = "Atlas", .storage = Where, .version = Version};
  std::array<std::uint64_t, 8192> texels{};
};

// A value of 64 KB for each of these rows would take 1.3 GB.
constexpr std::size_t atlas_rows = 20'000;
constexpr std::size_t atlas_step = 4000;
constexpr LoadOptions atlas_limit{.max_bytes = 64 << 20};

template <class T> Entities fill_with_atlases(World& world) {
  world.declare<T>();
  Entities all = world.spawn_many(atlas_rows);
  for (std::size_t at = 0; at < all.size(); at += atlas_step) {
    world.add<T>(all[at]);
    world.get_mut<T>(all[at]).texels.back() = at + 1;
  }
  return all;
}

template <class T> void expect_atlases(World& world, const Entities& all) {
  EXPECT_EQ(world.query<const T>().count(), atlas_rows / atlas_step);
  for (std::size_t at = 0; at < all.size(); at += atlas_step) {
    EXPECT_EQ(world.get<T>(all[at]).texels.back(), at + 1);
  }
  EXPECT_LT(world.memory().total, std::size_t{8} << 20);
}

template <class Saved, class Loaded> void expect_atlases_load() {
  World world;
  const Entities all = fill_with_atlases<Saved>(world);
  for (const bool as_json : {false, true}) {
    World other;
    other.declare<Loaded>();
    if (as_json) {
      ASSERT_OK(load_json(other, save_json(world), atlas_limit));
    } else {
      ASSERT_OK(load(other, save(world), atlas_limit));
    }
    expect_atlases<Loaded>(other, all);
  }
}

TEST(SavedLargeValues, ALoadPaysForTheValuesPresent) {
  expect_atlases_load<Atlas<Storage::bitmap>, Atlas<Storage::bitmap>>();
  expect_atlases_load<Atlas<Storage::sparse>, Atlas<Storage::sparse>>();
}

TEST(SavedLargeValues, AMigrationPaysForTheValuesPresent) {
  expect_atlases_load<Atlas<Storage::bitmap>, Atlas<Storage::bitmap, 1>>();
  expect_atlases_load<Atlas<Storage::bitmap>, Atlas<Storage::table>>();
  expect_atlases_load<Atlas<Storage::sparse>, Atlas<Storage::table, 1>>();
  expect_atlases_load<Atlas<Storage::table>, Atlas<Storage::bitmap>>();
}

TEST(SavedLargeValues, TheValuesThemselvesCountAgainstTheLimit) {
  World world;
  world.declare<Atlas<Storage::bitmap>>();
  world.spawn_many(20, Atlas<Storage::bitmap>{});
  EXPECT_EQ(refusal(load(world, save(world), {.max_bytes = 1 << 20})).value().code(), Errc::limit);
}

TEST(SavedLargeValues, AnUnknownTypeStaysSmallAndIsSavedAsBitmap) {
  World world;
  fill_with_atlases<Atlas<Storage::bitmap>>(world);
  const Bytes bytes = save(world);
  World other;
  ASSERT_OK(load(other, bytes, atlas_limit));
  ASSERT_OK(load(other, bytes, atlas_limit));
  EXPECT_LT(other.memory().total, std::size_t{8} << 20);
  EXPECT_TRUE(save(other) == bytes);
  EXPECT_NE(save_json(other).find(R"("Atlas": {"storage": "bitmap")"), std::string::npos);

  detail::Budget budget(atlas_limit.max_bytes);
  Bytes buffer;
  const detail::Image image =
      detail::decode(detail::unseal(bytes, buffer, budget), nullptr, budget, false);
  EXPECT_TRUE(detail::seal(detail::encode(image, true), {}) == bytes);
}

TEST(SavedLargeValues, ARollbackBringsThemBack) {
  using Kept = Atlas<Storage::bitmap>;
  World world;
  const Entities all = fill_with_atlases<Kept>(world);
  Checkpoint point;
  for (int round = 0; round < 2; ++round) {
    checkpoint(world, point);
    world.get_mut<Kept>(all[0]).texels.back() = 99;
    world.remove<Kept>(all[atlas_step]);
    world.add<Kept>(all[1]);
    world.destroy(all[2 * atlas_step]);
    rollback(world, point);
    expect_atlases<Kept>(world, all);
  }
}

struct WitnessedAtlas {
  static constexpr Traits traits{.storage = Storage::bitmap};
  Witness witness;
  std::array<std::uint8_t, 300> texels{};
};

TEST(SavedLargeValues, AnImageTakesRoomForEachValueAndEndsIt) {
  const detail::ComponentInfo& info = detail::component_info<WitnessedAtlas>;
  const std::size_t before = Witness::living.size();
  {
    detail::ValueArray values(info, 100);
    values.make_default(3);
    values.make_default(3);
    values.make_default(4);
    values.end(4);
    Witness::fuse.arm(0);
    EXPECT_THROW(values.make_default(5), Witness::Failure);
    EXPECT_EQ(values.at(2), nullptr);
    EXPECT_EQ(values.at(4), nullptr);
    EXPECT_EQ(Witness::living.size(), before + 1);
  }
  EXPECT_EQ(Witness::living.size(), before);
}

} // namespace
} // namespace test
