// Worlds, queries, links and memory.

#include "expect.hpp"

#include <muster/containers.hpp>
#include <muster/muster.hpp>

#include <memory>
#include <set>

using namespace muster;

struct Health {
  int points = 0;
};
struct Foreign {
  int number = 0;
};
template <>
inline constexpr Traits muster::traits<Foreign>{.name = "Foreign",
                                                .storage = Storage::sparse,
                                                .layout = Layout::structs,
                                                .retained = true,
                                                .transient = true,
                                                .version = 2};
struct Holds {
  static constexpr LinkTraits link{
      .many = true, .acyclic = true, .on_target_destroyed = OnDestroy::unlink, .symmetric = false};
  int grip = 0;
};
struct Aim {
  Ref at;
};

namespace {

static_assert(Traits().storage == Storage::automatic && Storage::table != Storage::bitmap);
static_assert(ChildOf::link.on_target_destroyed == OnDestroy::destroy);

void handles_and_errors() {
  World world;
  const Entity entity = world.spawn();
  expect(Entity::from_bits(entity.bits()) == entity && entity.generation() == 1 &&
         Entity() < entity);
  expect(world.entity_at(entity.index()) == entity && world.alive(entity) && world.size() == 1);

  const std::set codes{Errc::dead_entity,
                       Errc::missing_component,
                       Errc::missing_resource,
                       Errc::during_iteration,
                       Errc::disposed,
                       Errc::cycle,
                       Errc::limit,
                       Errc::type_conflict,
                       Errc::undeclared,
                       Errc::bad_data,
                       Errc::io,
                       Errc::not_copyable,
                       Errc::bad_argument,
                       Errc::forbidden};
  expect(codes.size() == 14);
  const Result<Health> bad = Error(Errc::io, "gone");
  const Result<Health> good = Health{3};
  expect(!bad && bad.error().code() == Errc::io && good.has_value() &&
         good->points == (*good).points);
  expect(Result<void>().has_value());
  const ErrorHandler handler = [](const Error& /*error*/) {};
  expect(set_error_handler(handler) == nullptr && set_error_handler(nullptr) == handler);

  world.dispose();
  expect(world.disposed());
}

void reactions() {
  World world;
  world.declare<Aim>();
  const Entity target = world.spawn(Health{1});
  const Entity archer = world.spawn(Aim{target}, Foreign{5});
  const Watch<const Health> watch = world.watch<const Health>();
  const Removed<Health> removed = world.removed<Health>();
  const Reader<std::unique_ptr<int>> reader = world.reader<std::unique_ptr<int>>();
  Subscription hook;
  hook = world.on_remove<Health>([&](Entity /*entity*/, const Health& health) {
    world.emit(std::make_unique<int>(health.points));
  });
  expect(watch.read().entered.size() == 1 && watch.get<Health>(target).points == 1);
  expect(world.referrers(target).front() == archer && world.referrers<Aim>(target).size() == 1);
  expect(world.query<const Aim>().referrers<Aim>(target)[0] ==
         world.query<Aim>().referrers<&Aim::at>(target).back());

  world.destroy(target);
  const WatchReport report = watch.read();
  const Removal<Health>& removal = removed.read().front();
  expect(report.exited[0] == target && report.changed.empty() && removal.entity == target &&
         removal.value.points == 1);
  const auto events = reader.read();
  expect(!events.empty() && events.size() == 1 && *events[0] == 1 &&
         &events.front() == &events.back() && events.end() - events.begin() == 1);
  expect(reader.dropped() + removed.dropped() == 0);
  expect(!world.get<Aim>(archer).at && world.get<Aim>(archer).at.previous() == target);
  world.destroy(archer);
  expect(world.has<Foreign>(archer));
}

void links() {
  World world;
  const Entity root = world.spawn(Health{1});
  const Entity leaf = world.spawn(Health{2});
  world.link<Holds>(root, leaf);
  world.link<ChildOf>(leaf, root);
  world.get_mut<Holds>(root, leaf).grip = 4;
  expect(world.has<Holds>(root, leaf) && *world.targets<Holds>(root).begin() == leaf &&
         world.sources<Holds>(root).empty());

  Pipeline pipeline{world};
  pipeline.add("links", [&](LinksOf<Holds> holds, LinksOf<const ChildOf> tree, Commands commands,
                            ParallelCommands later) {
    expect(holds.has(root, leaf) && holds.target(root) == holds.targets(root)[0] &&
           holds.sources(leaf)[0] == root);
    expect(holds.get(root, leaf).grip == 4 && ++holds.get_mut(root, leaf).grip == 5);
    expect(tree.ancestors(leaf)[0] == root && tree.descendants(root)[0] == leaf);
    commands.unlink<Holds>(root, leaf);
    commands.make_prefab(root);
    commands.link(commands.instantiate(root), commands.instantiate_many(1, root)[0], Holds{1});
    const std::vector<Pending> copies = later.instantiate_many(2, root);
    later.link<Holds>(copies[0], copies[1]);
    later.unlink<Holds>(copies[0], copies[1]);
    later.make_prefab(later.instantiate(root));
  });
  pipeline.run(1);
  expect(world.query<With<Prefab>>().count() == 4 && world.query<Health>().count() == 8 &&
         world.query<With<Holds>>().count() == 1);
  expect(world.components(world.instantiate(leaf)) == std::vector<std::string_view>{"Health"});

  const Query<const Health> query = world.query<const Health>();
  int sum = 0;
  query.each_chunk([&](Query<const Health>::Chunk chunk) {
    for (std::size_t row = 0; row < chunk.size() && chunk.has<Health>(); ++row) {
      sum += query.get<Health>(chunk.entities()[row]).points;
    }
  });
  expect(sum == 14 && query.begin() != query.end());
  expect(query.par_reduce(
             0, [](const Health& health) { return health.points; },
             [](int left, int right) { return left + right; }, ParallelOptions{.grain = 1}) == sum);
}

class OnePool final : public ObjectPool<Foreign> {
public:
  Foreign& acquire() override { return only; }
  void release(Foreign& value) noexcept override { value = {}; }

  Foreign only;
};

class InPlace final : public Executor {
public:
  [[nodiscard]] unsigned concurrency() const override { return 2; }
  void run(std::size_t count, const Jobs& jobs) override {
    for (; count > 0; --count, ++done) {
      jobs(count - 1);
    }
  }

  int done = 0;
};

void memory() {
  OnePool pool;
  InPlace executor;
  std::pmr::unsynchronized_pool_resource resource;
  World world{WorldOptions{.capacity = 8,
                           .threads = 1,
                           .stable_rows = true,
                           .executor = &executor,
                           .memory = &resource,
                           .backlog = 4}};
  world.pool(PoolOptions<Foreign>{.size = 0, .recycle = true, .custom = &pool});
  expect(&world.get<Foreign>(world.spawn(Foreign{7})) == &pool.only);
  world.destroy_later(world.spawn_many(5000, Health{}).front());
  world.query<Health>().par_each([](Health& health) { ++health.points; });
  static_cast<void>(world.strings().intern("unused"));

  const MemoryStats stats = world.memory();
  const StringMemory strings = stats.strings;
  expect(executor.done > 1 && stats.entities == 5001 && stats.pending_destroys == 1 &&
         stats.slots >= 5001);
  expect(stats.used <= stats.reserved && stats.reserved < stats.total && strings.count == 1 &&
         strings.bytes > 0);
  std::size_t rows = 0;
  for (const ArchetypeMemory& archetype : stats.archetypes) {
    expect(archetype.components.size() <= 1 && archetype.entities <= archetype.capacity &&
           archetype.used <= archetype.reserved);
    for (const ChunkMemory& chunk : archetype.chunks) {
      expect(chunk.entities <= chunk.capacity && chunk.reserved > 0);
      rows += chunk.entities;
    }
  }
  expect(rows == 5001);

  world.flush();
  world.clear(ClearOptions{.events = true, .compact = false});
  const CompactStats freed = world.compact(CompactOptions{.min_bytes = 0, .strings = true});
  expect(freed.bytes_freed > 0 && freed.strings_dropped == 1);
}

void containers() {
  const Entity entity = Entity::from_bits(0x1'0000'0003);
  SparseSet set;
  expect(set.insert(entity) && set.contains(entity) &&
         set.entities()[set.index_of(entity)] == entity && set.erase(entity));
  set.clear();
  SideTable<int> table;
  table.set(entity, 4);
  expect(*table.find(entity) == 4 && table.entities().size() == table.size() &&
         table.erase(entity) && set.size() == 0);
  table.clear();

  Bitset one;
  Bitset other;
  one.set(2);
  other.set(9);
  (one |= other) &= other;
  one.each([](std::size_t number) { expect(number == 9); });
  one.reset(9);
  other.clear();
  expect(!one.test(9) && other.count() == 0);
}

} // namespace

int main() {
  handles_and_errors();
  reactions();
  links();
  memory();
  containers();
  return failures;
}
