#include "reloaded.hpp"

#include <muster/snapshot.hpp>
#include <muster/timers.hpp>

#include <gtest/gtest.h>

#include <dlfcn.h>

namespace {

using namespace muster;
using Log = std::vector<std::string>;

/// The code is gone for certain at its end, so that anything that still leads there crashes.
class Plugin {
public:
  explicit Plugin(const char* path) : path_(path), library_(dlopen(path, RTLD_NOW)) {
    if (library_ == nullptr) {
      throw std::runtime_error(dlerror()); // NOLINT(concurrency-mt-unsafe)
    }
  }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  ~Plugin() {
    dlclose(library_);
    EXPECT_EQ(dlopen(path_, RTLD_NOW | RTLD_NOLOAD), nullptr);
  }

  template <class F> F* find(const char* name) const {
    return reinterpret_cast<F*>(dlsym(library_, name));
  }

private:
  const char* path_;
  void* library_;
};

#define CALL(plugin, function, ...) plugin.find<decltype(function)>(#function)(__VA_ARGS__)

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

class Reload : public testing::Test {
protected:
  std::string text_of(const Plugin& plugin, Entity entity) {
    std::string text;
    CALL(plugin, describe, world, entity, text);
    return text;
  }

  /// The plugin is the first to meet each type that it shares with the host.
  void start(const Plugin& plugin) {
    CALL(plugin, attach, world, pipeline);
    CALL(plugin, populate, world, patron);
    world.declare<Health, Diary, Asleep>();
    pipeline.add("listen",
                 [this](Reader<Shout> shouts, Removed<Health> removed, Res<Diary> /*diary*/) {
                   heard += shouts.read().size();
                   fallen += removed.read().size();
                 },
                 {.after = writers_of<Health>});
    mages = world.query<Health>().entities();
    pipeline.run(1);
  }

  World world;
  Pipeline pipeline{world};
  Entity patron = world.spawn();
  std::vector<Entity> mages;
  std::size_t heard = 0;
  std::size_t fallen = 0;
};

TEST_F(Reload, DataOutlastsTheCodeAndMigratesToTheNextBuild) {
  Checkpoint with_old_code;
  {
    const Plugin plugin(FIRST_BUILD);
    start(plugin);
    EXPECT_EQ(text_of(plugin, mages[5]), "rr blue 6 short sworn 5 off 7 lore");
    world.resource<Diary>().lines.clear();
    checkpoint(world, with_old_code);
    world.emit(Shout{std::string(40, 'h')});
    CALL(plugin, detach, world);
  }
  EXPECT_EQ(pipeline.order(), Log{"listen"});
  EXPECT_NE(error_of([&] { rollback(world, with_old_code); }).find("is empty"), std::string::npos);

  // With no plugin, the host moves, copies, ends, saves and restores the plugin's values.
  const Entity twin = world.clone(mages[4]);
  world.remove<Health>(mages[2]);
  world.add<Asleep>(mages[4]);
  world.set(mages[2], Health{});
  world.destroy(mages[1]);
  pipeline.run(1);
  EXPECT_EQ(std::pair(heard, fallen), std::pair(2UL, 2UL));
  Checkpoint without;
  checkpoint(world, without);
  world.clear();
  rollback(world, without);
  ASSERT_TRUE(load(world, save(world)));
  world.link<ChildOf>(mages[7], mages[8]);
  EXPECT_EQ(world.resource<Diary>().lines, Log{"finalized"});

  const Plugin plugin(SECOND_BUILD);
  CALL(plugin, attach, world, pipeline);
  pipeline.run(1);
  EXPECT_EQ(text_of(plugin, mages[5]), "rr blue 8 short sworn 5 off 7 lore");
  EXPECT_EQ(text_of(plugin, twin), "rr blue 7 short sworn 4 on 7");
  EXPECT_EQ(text_of(plugin, mages[1]), "rr blue");
  world.destroy(patron);
  EXPECT_EQ(text_of(plugin, mages[5]), "rr blue 8 short free 5 off 7");
  EXPECT_FALSE(world.alive(mages[10]));
  world.spawn(Health{});
  EXPECT_EQ(world.resource<Diary>().lines, (Log{"finalized", "hook 2"}));
  CALL(plugin, detach, world);
}

TEST_F(Reload, ManyRoundsKeepTheSameWorldInLittleMoreMemory) {
  std::uint64_t expected = 0;
  {
    const Plugin plugin(FIRST_BUILD);
    start(plugin);
    pipeline.remove("regrow");
    world.resource<Diary>().lines.clear();
    expected = checksum(world);
    CALL(plugin, detach, world);
  }
  std::size_t bytes = 0;
  for (int round = 0; round < 12; ++round) {
    EXPECT_EQ(checksum(world), expected);
    const Plugin plugin(FIRST_BUILD);
    CALL(plugin, attach, world, pipeline);
    EXPECT_EQ(checksum(world), expected);
    CALL(plugin, detach, world);
    world.resource<Diary>().lines.clear();
    bytes = round == 1 ? world.memory().total : bytes;
  }
  EXPECT_LT(world.memory().total, bytes + 40'000);
}

TEST_F(Reload, ARequirementEndsWithThePluginWhoseTypeItNames) {
  {
    const Plugin plugin(FIRST_BUILD);
    start(plugin);
    EXPECT_EQ(world.components(world.spawn(Diary{})).size(), 2U);
    CALL(plugin, detach, world);
  }
  EXPECT_EQ(world.components(world.spawn(Diary{})).size(), 1U);
}

TEST_F(Reload, TheHandlersOfAPluginAndOfItsTypesEndWithIt) {
  const auto token = std::make_shared<int>();
  {
    const Plugin plugin(FIRST_BUILD);
    start(plugin);
    world.on<Shout>(patron, [](const Shout& shout) { return shout.words == "host"; });
    world.on(patron, world.type("Luck"), [token](ValueView /*luck*/) {});
    EXPECT_TRUE(world.trigger(patron, Shout{"plugin"}));
    CALL(plugin, detach, world);
  }
  EXPECT_FALSE(world.trigger(patron, Shout{"plugin"}));
  EXPECT_TRUE(world.trigger(patron, Shout{"host"}));
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Reload, TheTimersOfAPluginEndWithIt) {
  const Timers timers{pipeline};
  const TimerId own = timers.emit_after(1e6, 7);
  const TimerId next{own.number + 1};
  {
    const Plugin plugin(FIRST_BUILD);
    start(plugin);
    EXPECT_TRUE(timers.remaining(next));
    CALL(plugin, detach, world);
  }
  EXPECT_TRUE(timers.remaining(own) && !timers.remaining(next));
}

TEST_F(Reload, WhatWouldBeLostOrLeftDanglingIsRefusedByName) {
  const Plugin plugin(FIRST_BUILD);
  start(plugin);
  const auto refusal = [&] { return error_of([&] { CALL(plugin, detach, world); }); };
  CALL(plugin, set_undeclared, world, mages[0], true);
  EXPECT_EQ(
      refusal(),
      "muster: detach_plugin<Undeclared>(): the type is in use; declare it, or make it transient");
  CALL(plugin, set_undeclared, world, mages[0], false);

  pipeline.add("script", [](RuntimeQuery /*query*/) {},
               {.queries = {QuerySpec().with(world.type("Luck"))}});
  EXPECT_TRUE(refusal().starts_with("muster: detach_plugin<Luck>(): system \"script\" stays"));
  EXPECT_TRUE(pipeline.has("regrow"));
  pipeline.remove("script");
  EXPECT_EQ(refusal(), "");
}

} // namespace
