#include "muster_scene.hpp"

#include <string>

namespace bench {
namespace {

using muster::Entity;
using muster::Query;
using muster::With;
using muster::Without;
using muster::World;

template <class... Filters> class Moving : public Trial {
public:
  void run() final {
    movers_.each(Move{});
    world.flush();
  }
  std::uint64_t checksum() final { return hash_all<Position>(world); }

protected:
  World world;

private:
  Query<Position, const Velocity, Filters...> movers_ =
      world.query<Position, const Velocity, Filters...>();
};

struct Iterate final : Moving<> {
  explicit Iterate(std::size_t count) { populate(world, count); }
};

struct Fragmented final : Moving<> {
  Fragmented() {
    for (std::size_t number = 0; number < standard_count; ++number) {
      const Entity entity = spawn_standard(world, number);
      for_each_number<extra_count>([&]<std::size_t N>() {
        if (has_extra(number, N)) {
          world.add<Extra<N>>(entity);
        }
      });
    }
  }
};

struct Partial final : Moving<> {
  Partial() {
    const std::vector<Entity> entities = world.spawn_many(standard_count, [](std::size_t number) {
      return std::tuple{position_of(number), full_health, identity};
    });
    for (const std::uint32_t number : shuffled(standard_count, standard_count / 2)) {
      world.set(entities[number], velocity_of(number));
    }
  }
};

template <class Tag> struct Filtered final : Moving<Without<Tag>> {
  Filtered() {
    const std::vector<Entity> entities = populate(this->world, standard_count);
    for (const std::uint32_t number : shuffled(standard_count, standard_count / 10)) {
      this->world.template add<Tag>(entities[number]);
    }
  }
};

template <class Fire> class Rare final : public Trial {
public:
  Rare() {
    const std::vector<Entity> entities = populate(world_, large_count);
    for (const std::uint32_t number : shuffled(large_count, large_count / 1000)) {
      world_.add<Fire>(entities[number]);
    }
  }
  void run() override {
    burning_.each([step = step_source](Fire& fire) { fire.heat += step; });
    world_.flush();
  }
  std::uint64_t checksum() override { return hash_all<Fire>(world_); }

private:
  World world_;
  Query<Fire> burning_ = world_.query<Fire>();
};

/// Standard entities, with their handles in shuffled order.
struct Shuffled {
  explicit Shuffled(std::size_t count) { fill(count); }

  void fill(std::size_t count) {
    const std::vector<Entity> spawned = populate(world, count);
    entities.clear();
    for (const std::uint32_t number : shuffled(count, count)) {
      entities.push_back(spawned[number]);
    }
  }

  World world;
  std::vector<Entity> entities;
};

template <class Fire> class AddRemove final : public ThereAndBack {
  void add() override {
    for (const Entity entity : scene_.entities) {
      scene_.world.set(entity, Fire{Burning{1}});
    }
    scene_.world.flush();
  }
  void remove() override {
    for (const Entity entity : scene_.entities) {
      scene_.world.remove<Fire>(entity);
    }
    scene_.world.flush();
  }
  std::uint64_t holders() override { return hash_all<Fire>(scene_.world); }

  Shuffled scene_{standard_count};
};

class BatchTag final : public ThereAndBack {
  void add() override { all_.add_all<Frozen>(); }
  void remove() override {
    all_.remove_all<Frozen>();
    scene_.world.flush();
  }
  std::uint64_t holders() override { return scene_.world.query<With<Frozen>>().count(); }

  Shuffled scene_{standard_count};
  Query<With<Position>> all_ = scene_.world.query<With<Position>>();
};

class Spawn final : public Trial {
public:
  explicit Spawn(bool in_bulk) : in_bulk_(in_bulk) { run(); }
  void prepare() override { world_.clear({.compact = false}); }
  void run() override {
    if (in_bulk_) {
      entities_ =
          world_.spawn_many(standard_count, start_position, start_velocity, full_health, identity);
    } else {
      for (Entity& entity : entities_) {
        entity = world_.spawn(start_position, start_velocity, full_health, identity);
      }
    }
    world_.flush();
  }
  std::uint64_t checksum() override { return hash_all<Position, Health>(world_); }

private:
  bool in_bulk_;
  World world_;
  std::vector<Entity> entities_{standard_count};
};

class Destroy final : public Trial {
public:
  void prepare() override { scene_.fill(standard_count); }
  void run() override {
    const std::size_t tenth = standard_count / 10;
    for (std::size_t first = 0; first < standard_count; first += tenth) {
      for (const Entity entity : std::span(scene_.entities).subspan(first, tenth)) {
        scene_.world.destroy(entity);
      }
      scene_.world.flush();
      left_ += scene_.world.size();
    }
  }
  std::uint64_t checksum() override { return left_ + hash_all<Position>(scene_.world); }

private:
  Shuffled scene_{0};
  std::uint64_t left_ = 0;
};

class RandomGet final : public Trial {
public:
  explicit RandomGet(std::size_t count) : scene_(count) {}
  void run() override {
    std::uint64_t sum = 0;
    for (const Entity entity : scene_.entities) {
      sum += bits_of(scene_.world.get<Position>(entity).x);
    }
    sum_ += sum;
  }
  std::uint64_t checksum() override { return sum_; }

private:
  Shuffled scene_;
  std::uint64_t sum_ = 0;
};

class Frame : public FrameTrial {
public:
  explicit Frame(int frames = frames_before_timing) { age(frames); }
  void run() override {
    movers_.each(Move{});
    toggle(burns, Burning{1});
    toggle(freezes, Frozen{});
    burning_.each([](Health& health) { --health.points; });
    std::uint64_t sum = 0;
    for (const std::uint32_t number : reads) {
      sum += bits_of(world_.get<Position>(entities_[number]).x);
    }
    read_sum += sum;
    for (const std::uint32_t number : respawns) {
      world_.destroy(entities_[number]);
      entities_[number] = world_.spawn(start_position, start_velocity, full_health, identity);
    }
    world_.flush();
  }
  std::uint64_t checksum() override {
    return read_sum + hash_all<Position, Health, Burning>(world_);
  }

protected:
  [[nodiscard]] const World& world() const { return world_; }

private:
  template <class T> void toggle(const std::vector<std::uint32_t>& picks, T value) {
    for (const std::uint32_t number : picks) {
      const Entity entity = entities_[number];
      if (world_.has<T>(entity)) {
        world_.remove<T>(entity);
      } else {
        world_.set(entity, value);
      }
    }
  }

  World world_;
  std::vector<Entity> entities_ = populate(world_, standard_count);
  Query<Position, const Velocity, Without<Frozen>> movers_ =
      world_.query<Position, const Velocity, Without<Frozen>>();
  Query<Health, With<Burning>> burning_ = world_.query<Health, With<Burning>>();
};

/// Worlds of different ages hold different values, so only the count of entities is compared.
class AgedFrame final : public Frame {
public:
  AgedFrame(int frames, bool bytes) : Frame(frames), bytes_(bytes) {}
  std::optional<double> figure() override {
    return bytes_ ? std::optional(static_cast<double>(world().memory().total)) : std::nullopt;
  }
  std::uint64_t checksum() override { return world().size(); }

private:
  bool bytes_;
};

class Systems final : public Trial {
public:
  Systems() {
    spawn_standard(world_, 0);
    for (std::size_t number = 0; number < system_count; ++number) {
      pipeline_.add(std::to_string(number),
                    [](Query<Position, const Velocity> movers) { movers.each(Move{}); });
    }
  }
  void run() override { pipeline_.run(0); }
  std::uint64_t checksum() override { return hash_all<Position>(world_); }

private:
  World world_;
  muster::Pipeline pipeline_{world_};
};

template <class T> void double_all(const Query<T>& query) {
  query.each([](T& letter) { letter.value *= 2; });
}

class Packed5 final : public Trial {
public:
  Packed5() { world_.spawn_many(suite_count, A{}, TableB{}, C{}, D{}, E{}); }
  void prepare() override {
    std::apply([](auto&... query) { (query.each([](auto& letter) { letter.value = 1; }), ...); },
               queries_);
  }
  void run() override {
    std::apply([](auto&... query) { (double_all(query), ...); }, queries_);
    world_.flush();
  }
  std::uint64_t checksum() override { return hash_all<A, TableB, C, D, E>(world_); }

private:
  World world_;
  std::tuple<Query<A>, Query<TableB>, Query<C>, Query<D>, Query<E>> queries_{
      world_.query<A>(), world_.query<TableB>(), world_.query<C>(), world_.query<D>(),
      world_.query<E>()};
};

class SimpleIter final : public Trial {
public:
  SimpleIter() {
    world_.spawn_many(suite_count, A{0}, TableB{{1}});
    world_.spawn_many(suite_count, A{0}, TableB{{1}}, C{2});
    world_.spawn_many(suite_count, A{0}, TableB{{1}}, C{2}, D{3});
    world_.spawn_many(suite_count, A{0}, TableB{{1}}, C{2}, E{4});
  }
  void run() override {
    ab_.each(SwapValues{});
    cd_.each(SwapValues{});
    ce_.each(SwapValues{});
    world_.flush();
  }
  std::uint64_t checksum() override { return hash_all<A, TableB, C, D, E>(world_); }

private:
  World world_;
  Query<A, TableB> ab_ = world_.query<A, TableB>();
  Query<C, D> cd_ = world_.query<C, D>();
  Query<C, E> ce_ = world_.query<C, E>();
};

class FragIter final : public Trial {
public:
  FragIter() {
    for_each_number<letter_count>([&]<std::size_t N>() {
      world_.spawn_many(per_letter, std::conditional_t < N == 1, TableB, Letter < N >> {}, Data{});
    });
  }
  void prepare() override {
    data_.set_all(Data{1});
    z_.set_all(Z{1});
  }
  void run() override {
    double_all(data_);
    double_all(z_);
    world_.flush();
  }
  std::uint64_t checksum() override { return hash_all<Data, Z>(world_); }

private:
  World world_;
  Query<Data> data_ = world_.query<Data>();
  Query<Z> z_ = world_.query<Z>();
};

class WithA : public ThereAndBack {
protected:
  WithA() { world.spawn_many(suite_count, A{1}); }

  World world;
  Query<const A> all = world.query<const A>();
};

class EntityCycle final : public WithA {
  void add() override {
    all.each([&](const A& a) { world.spawn(TableB{{a.value}}); });
  }
  void remove() override {
    spawned_.each([&](Entity entity) { world.destroy(entity); });
    world.flush();
  }
  std::uint64_t holders() override { return hash_all<TableB>(world); }

  Query<With<TableB>> spawned_ = world.query<With<TableB>>();
};

class AddRemove1k final : public WithA {
  void add() override {
    all.each([&](Entity entity, const A& a) { world.set(entity, B{a.value}); });
  }
  void remove() override {
    holders_.each([&](Entity entity) { world.remove<B>(entity); });
    world.flush();
  }
  std::uint64_t holders() override { return hash_all<B>(world); }

  Query<With<B>> holders_ = world.query<With<B>>();
};

} // namespace

void add_muster(Contenders& list) {
  list.add<Iterate>("iterate 1k", "Muster", std::size_t{1000});
  list.add<Iterate>("iterate 100k", "Muster", standard_count);
  list.add<Iterate>("iterate 1M", "Muster", large_count);
  list.add<Fragmented>("fragmented", "Muster");
  list.add<Partial>("partial", "Muster");
  list.add<Filtered<InTable<Frozen>>>("filtered", "Muster table");
  list.add<Filtered<Frozen>>("filtered", "Muster bitmap");
  list.add<Rare<InTable<Burning>>>("rare", "Muster table");
  list.add<Rare<Burning>>("rare", "Muster bitmap");
  list.add<AddRemove<Burning>>("add_remove", "Muster bitmap");
  list.add<AddRemove<InTable<Burning>>>("add_remove", "Muster table");
  list.add<BatchTag>("batch_tag", "Muster");
  list.add<Spawn>("spawn", "Muster", false);
  list.add<Spawn>("spawn_bulk", "Muster", true);
  list.add<Destroy>("destroy", "Muster");
  list.add<RandomGet>("random_get 100k", "Muster", standard_count);
  list.add<RandomGet>("random_get 1M", "Muster", large_count);
  list.add<Frame>("frame", "Muster");
  for (const bool bytes : {false, true}) {
    list.add<AgedFrame>(bytes ? "aged memory" : "aged frame", "Muster", 20'000, bytes);
    list.add<AgedFrame>(bytes ? "aged memory" : "aged frame", "young", frames_before_timing, bytes);
  }
  list.add<Systems>("systems", "Muster");
  list.add<Packed5>("packed_5", "Muster");
  list.add<SimpleIter>("simple_iter", "Muster");
  list.add<FragIter>("frag_iter", "Muster");
  list.add<EntityCycle>("entity_cycle", "Muster");
  list.add<AddRemove1k>("add_remove_1k", "Muster");
  list.add<Footprint<Iterate>>("memory", "Muster");
}

} // namespace bench
