// The templates of the core, for every storage.

#include <muster/containers.hpp>
#include <muster/muster.hpp>

#include <string>
#include <unordered_set>

using namespace muster;

namespace {

template <Storage Where, class Payload> struct Item {
  static constexpr Traits traits{.storage = Where};
  Payload payload{};
};
struct Tag {};

template <class T> void edit_through(auto& target) {
  const Entity entity = target.spawn(T{}, Tag{});
  target.spawn_many(2, T{});
  target.spawn_many(2, [](std::size_t /*row*/) { return std::tuple{T{}}; });
  target.template remove<T>(entity);
  target.template add<T>(entity);
  target.set(entity, T{});
  target.template enable<T>(entity, true);
  target.enable(entity, true);
  target.destroy(target.clone(entity));
  target.destroy_later(entity);
}

template <class T> void batch_edit(const auto& query, auto... commands) {
  query.template add_all<T>(commands...);
  query.set_all(commands..., T{});
  query.template enable_all<T>(commands..., false);
  query.template remove_all<T>(commands...);
  query.destroy_all(commands...);
}

template <class T> bool loops_agree(World& world) {
  const auto query = world.query<T, Optional<const Tag>, Without<int>, AnyOf<T, Tag>>();
  std::size_t rows = 0;
  query.each([&](T&, const Tag*) { ++rows; });
  query.each_flexible([&](Entity, T&, const Tag*) { ++rows; });
  query.each_sorted([](const T& item, const Tag*) { return item.payload; },
                    [&](T&, const Tag*) { ++rows; });
  query.each_chunk([&](auto chunk) { rows += chunk.template column<T>().size(); });
  for (auto [entity, item, tag] : query) {
    rows += &query.template get_mut<T>(entity) == &item && query.contains(entity) ? 1U : 0U;
  }
  return rows == 5 * query.count() && query.entities().size() == 5;
}

template <class T> void record_through(ParallelCommands commands) {
  const Pending made = commands.spawn(T{}, Tag{});
  commands.spawn_many(2, T{});
  commands.remove<T>(made);
  commands.add<T>(made);
  commands.set(made, T{});
  commands.enable<T>(made, true);
  commands.enable(made, true);
  commands.destroy(commands.clone(made));
  commands.destroy_later(made);
}

TaskOf<int> wait_in_every_way() {
  co_await frames(1);
  co_await seconds(0.5);
  co_await until([] { return true; });
  co_return 1;
}

template <class T> Task wait_and_count(Entity entity, Scoped<int, "count"> count) {
  const TaskHandle self = co_await this_task();
  self.cancel_if([] { return false; }).template scope<T>(entity).scope_until_next(entity);
  *count += co_await wait_in_every_way();
  co_await cancel_task();
}

template <class T> bool systems_work() {
  World world{{.threads = 2}};
  const Entity entity = world.spawn(T{});
  Pipeline pipeline{world, {.ordering = Ordering::data_flow, .fixed_step = 1}};
  pipeline.set_resource(0, "count");
  pipeline.add("send", [](Query<const T> query, Writer<T> events, ParallelCommands commands) {
    query.par_each([&](const T& item) { events.emit(item); });
    record_through<T>(commands);
  });
  pipeline.add("update", [entity](CommandsFor<Create<Tag>, Update<T>> commands) {
    commands.spawn(Tag{});
    commands.set(entity, T{});
  });
  pipeline.add("wait",
               [entity](Tasks tasks, Reader<T> events, Scoped<int, "count"> count) {
                 if (!events.read().empty() && tasks.time().tick == 0) {
                   tasks.start(wait_and_count<T>(entity, count));
                 }
               },
               {.after = writers_of<T>, .run_if = [](Time time) { return time.delta > 0; }});
  pipeline.run(3);
  const auto query = world.query<const T>();
  return pipeline.resource<int>("count") == 1 &&
         query.par_reduce(std::size_t{0}, [](const T&) { return 1U; }) == query.count();
}

struct Tie {
  static constexpr LinkTraits link{.many = true};
  int strength = 0;
};
struct Aim {
  Ref at;
};

template <class T> bool reactions_work() {
  World world;
  world.declare<T, Aim, Tie>();
  world.exclusive<Tag, int>();
  world.forbid<With<Aim>, Without<T>>("an aim needs an item");
  const auto ignore = [](Entity, Entity) {};
  world.on_link<Tie>(ignore);
  world.on_unlink<Tie>(ignore);
  world.on_clone<T>(ignore);
  const auto watch = world.watch<const T, Optional<Aim>>();
  const auto removed = world.removed<T>();
  const auto fresh = world.query<Unmarked<T>, Added<T>, Not<Changed<Aim>>>();
  const Entity prefab = world.spawn(T{});
  world.link<ChildOf>(world.spawn(T{}, Aim{prefab}), prefab);
  world.make_prefab(prefab);
  const Entity root = world.instantiate_many(2, prefab).front();
  const Entity child = world.descendants(root).front();
  world.link(root, child, Tie{1});
  fresh.advance();
  std::size_t parents = 0;
  world.query<T, LinkedTo<ChildOf>>().to(root).template each_parents_first<T>(
      [&](T&, const T* parent) { parents += parent == &world.get_unmarked<T>(root) ? 1U : 0U; });
  const bool linked = world.get<Tie>(root, child).strength == 1 &&
                      world.target<Tie>(root) == child &&
                      world.referrers<&Aim::at>(root).size() == world.ancestors(child).size();
  world.unlink<Tie>(root, child);
  world.destroy(root);
  return linked && parents == 1 && watch.read().entered.size() == removed.read().size();
}

struct Apart {
  static constexpr Traits traits{.layout = Layout::fields};
  NamedVector<float, "x", "y"> place;
  BoundedString<7> label;
  Interned kind;
};

bool schemas_work() {
  World world;
  const RuntimeType mana = RuntimeType::define({.name = "Mana"}, {{"points", 3}});
  world.declare(mana);
  world.declare<Apart>();
  world.reserve<Apart>(2);
  world.pool<Item<Storage::sparse, int>>({.size = 2});
  const Entity entity = world.spawn(Apart{{1, 2}, "label", world.strings().intern("kind")});
  world.on_add(mana, [](Entity, ValueView) {});
  world.set(entity, RuntimeValue(mana).set("points", 4));
  world.get_mut<Apart>(entity)->place.get<"y">() += 1;
  const auto query = world.query<Apart>();
  query.each([](Apart& apart) { apart.place[0] += 1; });
  query.each_chunk([](auto chunk) { chunk.template field<&Apart::label>()[0] = "other"; });
  const FieldOf<int> points = mana.field<int>("points");
  world.query(QuerySpec().write(mana)).each_chunk([&](const RuntimeChunk& chunk) {
    chunk.write(points)[0] += chunk.read(points)[0];
  });
  world.shrink<Apart>();
  SideTable<bool> seen;
  Bitset slots;
  slots.set(entity.index());
  return world.get(entity, points) == 8 && world.get<Apart>(entity).place.span().back() == 3 &&
         seen.set(entity, true) && slots.count() == 1;
}

template <class T> bool works() {
  int calls = 0;
  World world{{.capacity = 16, .threads = 1, .stable_rows = false}};
  const auto count = [&](auto&&...) { ++calls; };
  world.on_add<T>(count);
  world.on_set<T>(count);
  world.on_remove<T>(count).cancel();
  world.query<With<T>, IncludeDisabled>().on_enter(count);
  world.query<With<T>>().on_exit(count);
  world.on_dispose(count);
  world.set_resource(T{});

  edit_through<T>(world);
  const bool agree = loops_agree<T>(world);
  const Entity entity = world.spawn(T{});
  const bool reads = world.has<T>(entity) && world.enabled<T>(entity) && world.enabled(entity) &&
                     &world.get<T>(entity) == world.try_get<T>(entity) &&
                     &world.get_mut<T>(entity) == world.try_get_mut<T>(entity) &&
                     std::unordered_set{entity}.contains(entity);
  batch_edit<T>(world.query<With<Tag>>());

  Pipeline pipeline{world};
  pipeline.add("edit", [](Query<const T> query, Commands commands, Res<const T>, Time) {
    edit_through<T>(commands);
    batch_edit<T>(query, commands);
  });
  pipeline.run(1);
  const Result<int> result = calls;
  return agree && reads && *result > 0 && world.has_resource<T>() && systems_work<T>() &&
         reactions_work<T>();
}

} // namespace

int main() {
  const bool all = schemas_work() && works<Item<Storage::table, int>>() &&
                   works<Item<Storage::bitmap, int>>() &&
                   works<Item<Storage::sparse, std::string>>();
  return all ? 0 : 1;
}
