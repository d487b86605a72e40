// exhaustion [STRIDE [FIRST [SCENARIO]]]: makes each allocation of some scenarios fail in turn, or
// one in every STRIDE. The failure must come out as an exception, the world must be consistent and
// usable, and nothing may leak. It replaces operator new, which the world's default memory resource
// uses too.

#include "exhaustion_fleet.hpp"
#include "exhaustion_peers.hpp"
#include "snapshot/game.hpp"

#include <muster/json.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>

namespace {

std::atomic<long> blocks{0};

void* allocate(std::size_t size, std::size_t alignment) {
  if (!is_spared && until_failure >= 0 && until_failure-- == 0) {
    throw std::bad_alloc();
  }
  ++blocks;
  return std::aligned_alloc(alignment, (size + alignment) & ~(alignment - 1));
}

void give_back(void* block) noexcept {
  blocks -= block != nullptr ? 1 : 0;
  std::free(block);
}

} // namespace

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, std::max(static_cast<std::size_t>(alignment), sizeof(void*)));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++blocks;
  return std::malloc(size + 1);
}
void operator delete(void* block) noexcept { give_back(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { give_back(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { give_back(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  give_back(block);
}

namespace {

using namespace game;

struct Warm {
  static constexpr Traits traits{.name = "Warm"};
};
struct Cold {
  static constexpr Traits traits{.name = "Cold"};
};
struct Noise {
  std::string text;
};

Task linger(Query<Heat> hot) {
  co_await frames(1);
  co_await until([&] { return hot.count() < 1000; });
  co_await seconds(0.5);
}

/// Each step can be taken again after it has failed.
struct Scenario {
  void follow() {
    declare_all(*world);
    world->declare<Warm, Cold>();
    world->declare(
        mana ? mana
             : mana = RuntimeType::define({.name = "Mana"}, {{"owner", ValueKind::ref},
                                                             {"school", std::string(30, 's')}}));
    world->exclusive<Warm, Cold>();
    world->forbid<With<Warm, Score>>("a rule that nothing breaks");
    world->require<Cold, Place>();
    world->pool<Note>({.size = 4});
    watch = world->watch<const Place, Optional<const Heat>>();
    window = world->query<Changed<Place>>();
    removed = world->removed<Bag>();
    world->on_add<Heat>([this](Entity entity, const Heat& /*heat*/) { world->add<Warm>(entity); });
    world->on_remove<Bag>(
        [this](Entity /*entity*/, const Bag& bag) { world->emit(Noise{bag.owner}); });
    world->on_link<Likes>([this](Entity /*from*/, Entity to) { world->add<Cold>(to); });
    world->query<With<Aim>>().on_exit([this](Entity entity) { world->destroy_later(entity); });
  }

  void add_systems() {
    Pipeline made{
        *world, {.stages = {"first", "second"}, .ordering = Ordering::data_flow, .profile = true}};
    made.set_resource(Score{});
    made.add("move", [](Query<Place> places, Writer<Noise> noises, ParallelCommands commands) {
      places.par_each(
          [&](Entity entity, Place& place) {
            if (++place.y == 2 && entity.index() % 8 == 0) {
              noises.emit({std::string(20, 'n')});
              commands.link<ChildOf>(commands.spawn(Heat{}), entity);
            }
          },
          {.grain = 8});
    });
    made.add("wait",
             [](Tasks tasks, Query<Heat> hot, Reader<Noise> noises, Scoped<Score> score) {
               score->points += static_cast<int>(noises.read().size());
               tasks.start(linger(hot)).cancel_if([] { return false; });
             },
             {.after = writers_of<Noise>});
    made.add("edit",
             [](Query<const Place, Added<Aim>> aiming, Commands commands) {
               aiming.set_all(commands, Note{std::string(20, 'n'), {}});
             },
             {.stage = "second", .run_if = [](Time time) { return time.tick != 1; }});
    pipeline = std::move(made);
  }

  void copy_a_tree() {
    const Entity root = world->spawn(Bag{std::string(20, 'b'), {}, {}, Mood::calm}, Split{});
    world->link<ChildOf>(world->spawn(Aim{root, root}, Handle{}), root);
    world->set(root, RuntimeValue(mana).set("owner", Ref(root)));
    world->set(root, Heat{}, Note{std::string(20, 'n'), {}}, Cold{});
    world->remove<Split, Note>(root);
    world->add<Split, Asleep>(root);
    world->enable_tree(root, false);
    world->enable_tree(root, true);
    world->make_prefab(root);
    world->instantiate_many(2, root);
  }

  void loop() {
    world->query<const Place>().each_sorted([](const Place& place) { return place.x; },
                                            [](const Place& /*place*/) {});
    world->query<Place>().each_parents_first<Place>(
        [](Place& /*place*/, const Place* /*parent*/) {});
    world->query<With<Bag>>().each_flexible([&](Entity entity) { world->destroy(entity); });
    world->query(QuerySpec().write(mana)).each([&](Entity entity) { world->add<Asleep>(entity); });
    watch.read();
    removed.read();
    static_cast<void>(window.entities());
    window.advance();
  }

  void stream() {
    const std::vector<Entity> some = world->query<With<Heat>>().entities();
    const std::vector<std::byte> parked = save(*world, some);
    *load(*world, parked, {.as_new = true});
    *load(*world, parked);
    unload(*world, some);
    *load(*world, parked);
  }

  std::vector<std::function<void()>> steps() {
    return {[&] { world.emplace(WorldOptions{.capacity = 0, .threads = 2}); },
            [&] { follow(); },
            [&] { add_systems(); },
            [&] { play(*world, 5, 70); },
            [&] { checkpoint(*world, past); },
            [&] { copy_a_tree(); },
            [&] { pipeline->run(1); },
            [&] { bytes = save(*world, {.compression = 1}); },
            [&] { play(*world, 6, 40); },
            [&] { loop(); },
            [&] { pipeline->run(1); },
            [&] { rollback(*world, past); },
            [&] { *load(*world, bytes); },
            [&] { stream(); },
            [&] { *load_json(*world, save_json(*world)); },
            [&] { static_cast<void>(std::pair(world->memory(), pipeline->graphviz())); },
            [&] { world->compact({.min_bytes = 0, .strings = true}); },
            [&] { world->flush(); },
            [&] { outcome = checksum(*world); },
            [&] { world->clear({.events = true}); }};
  }

  /// A load checks that slots, rows and links agree, and makes the indexes anew.
  void require_consistent() {
    try {
      world->flush();
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): one that had been put off.
    }
    declare_all(*world);
    World copy = make_world();
    *load(copy, save(*world));
    require(describe(copy) == describe(*world), "the world differs from its own save");
    require(world->query<IncludeDisabled>().count() +
                    world->query<With<Prefab>, IncludeDisabled>().count() ==
                world->size(),
            "an entity has no row");
  }

  std::optional<World> world;
  std::optional<Pipeline> pipeline;
  RuntimeType mana;
  Watch<const Place, Optional<const Heat>> watch;
  Query<Changed<Place>> window;
  Removed<Bag> removed;
  Checkpoint past;
  std::vector<std::byte> bytes;
  std::uint64_t outcome = 0;
};

/// Returns whether the scenario got as far as that allocation.
template <class Played> bool fail_at(long allocation, std::size_t& step) {
  Played scenario;
  const std::vector<std::function<void()>> steps = scenario.steps();
  bool threw = false;
  until_failure = allocation;
  for (step = 0; step < steps.size(); ++step) {
    try {
      steps[step]();
    } catch (const std::bad_alloc&) {
      require(!std::exchange(threw, true), "one failure gave two errors");
      scenario.world ? scenario.require_consistent() : void();
      steps[step]();
    }
  }
  const bool failed = until_failure.exchange(-1) < 0;
  scenario.require_consistent();
  static const std::uint64_t undisturbed = scenario.outcome;
  require(threw || scenario.outcome == undisturbed, "the world is wrong, and there was no error");
  return failed;
}

bool survives(const char* name, bool (*play)(long, std::size_t&), long allocation, long stride) {
  std::size_t step = 0;
  try {
    play(-1, step); // Makes the static objects.
    const long before = blocks;
    for (; play(allocation, step); allocation += stride) {
      require(blocks == before, "memory leaked");
    }
    require(allocation > 1000, "the scenario is too short");
  } catch (const std::exception& error) {
    std::printf("%s: allocation %ld, step %zu: %s\n", name, allocation, step, error.what());
    return false;
  }
  std::printf("%s: %ld allocations have failed in turn\n", name,
              (allocation + stride - 1) / stride);
  return true;
}

} // namespace

int main(int count, char** arguments) {
  const long stride = count > 1 ? std::stol(arguments[1]) : 1;
  const long first = count > 2 ? std::stol(arguments[2]) : 0;
  bool all_survive = true;
  for (const auto& [name, play] :
       {std::pair("fleet", &fail_at<fleet::Scenario>), std::pair("game", &fail_at<Scenario>),
        std::pair("session", &peers::fail_a_player_at),
        std::pair("ranks", &peers::fail_a_rank_at)}) {
    if (count <= 3 || arguments[3] == std::string_view(name)) {
      all_survive = survives(name, play, first, stride) && all_survive;
    }
  }
  std::filesystem::remove(fleet::Scenario::design(0));
  std::filesystem::remove_all(peers::save_folder());
  return all_survive ? 0 : 1;
}
