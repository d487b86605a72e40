// Pipelines, schemas and run-time types.

#include "expect.hpp"

#include <muster/muster.hpp>

#include <set>

using namespace muster;

struct Health {
  int points = 0;
};

class Gauge {
  int level_ = 3;

public:
  static constexpr std::tuple fields{field("level", &Gauge::level_)};
};

namespace {

struct Counter {
  void prepare() { ++calls; }
  void initialize(Res<int> /*total*/) { ++calls; }
  void execute(Res<int> total, Time time) {
    *total += ++calls;
    expect(time.stage == "late" && time.elapsed >= static_cast<double>(time.delta));
  }
  void finalize(Res<int> total) { *total = -calls; }

  int calls = 0;
};

Task sleep_for_ever() { co_await frames(1'000'000); }

void pipelines() {
  World world;
  world.set_resource(0);
  Pipeline pipeline{world, PipelineOptions{.stages = {"early", "late"},
                                           .ordering = Ordering::registration,
                                           .fixed_step = 1,
                                           .flush = true,
                                           .max_steps = 2,
                                           .profile = true}};
  TaskHandle task;
  pipeline.add(
      "count", Counter(),
      SystemOptions{
          .stage = "late", .order = 1, .after = {}, .before = readers_of<int>, .every = 1});
  pipeline.add("sleep", [&](Tasks tasks) { task = tasks.start(sleep_for_ever()); });
  pipeline.initialize();
  pipeline.run(3.5F);
  expect(world.resource<int>() == 7 && pipeline.get<Counter>("count").calls == 4 &&
         pipeline.alpha() == 0.5F);
  expect(pipeline.stages().size() == 2 && pipeline.order()[1] == pipeline.order("late")[0] &&
         !pipeline.has_resource<int>());
  expect(!task.done());
  task.cancel();
  expect(task.done());

  const SystemTiming timing = pipeline.timings().back();
  expect(timing.name == "count" && timing.runs == 2 && timing.seconds >= 0);
  expect(pipeline.chrome_trace().find("count") != std::string::npos &&
         pipeline.graphviz().starts_with("digraph"));
  const PipelineClock clock{.tick = 9, .elapsed = 9, .balance = 0};
  pipeline.set_clock(clock);
  pipeline.enable("sleep", false);
  pipeline.replace("sleep", [] {});
  pipeline.remove("count");
  expect(pipeline.clock() == clock && !pipeline.enabled("sleep") && !pipeline.has("count") &&
         world.resource<int>() == -4);
}

void schemas() {
  const std::set kinds{
      ValueKind::boolean,   ValueKind::int8,     ValueKind::int16,   ValueKind::int32,
      ValueKind::int64,     ValueKind::uint8,    ValueKind::uint16,  ValueKind::uint32,
      ValueKind::uint64,    ValueKind::float32,  ValueKind::float64, ValueKind::entity,
      ValueKind::ref,       ValueKind::interned, ValueKind::string,  ValueKind::bounded_string,
      ValueKind::structure, ValueKind::array,    ValueKind::vector,  ValueKind::optional,
      ValueKind::opaque};
  expect(kinds.size() == 21);
  const Schema& schema = schema_of<std::array<Gauge, 2>>();
  const SchemaField& level = schema.element->fields[0];
  expect(schema.kind == ValueKind::array && schema.count == 2 && schema.size == 8 &&
         schema.alignment == 4 && schema.element->name == "Gauge");
  expect(level.name == "level" && level.offset == 0 && level.schema == &schema_of<int>());

  const std::array<Gauge, 2> gauges;
  const ValueView view(schema, &gauges);
  expect(view.size() == 2 && view[1].get<int>("level") == 3 && &view.schema() == &schema);
  expect(BoundedString<2>::truncated("abc").view() == "ab" && NamedVector<int, "x">::size() == 1);
}

void run_time_types() {
  World world;
  const RuntimeType health = RuntimeType::of<Health>();
  const RuntimeType spell = RuntimeType::define(
      {.name = "Spell"}, {FieldSpec("cost", 2), {"runes", ValueKind::uint8, 4}, {"drain", health}});
  world.declare(health);
  world.declare(spell);
  const FieldOf<int> cost = spell.field<int>("cost");
  expect(spell && world.type(spell.name()) == cost.type() && world.types().size() == 2 &&
         spell.schema().fields.size() == 3);

  int calls = 0;
  const auto count = [&](auto&&... /*any*/) { ++calls; };
  const QuerySpec spec = QuerySpec()
                             .write(spell)
                             .optional(health)
                             .without(RuntimeType::of<Prefab>())
                             .any({spell})
                             .include_disabled();
  world.declare<Prefab>();
  const RuntimeQuery query = world.query(spec);
  const RuntimeQuery fresh = world.query(QuerySpec().added(spell).changed(spell));
  const auto watch = world.watch(QuerySpec().with(spell));
  const RuntimeReader reader = world.reader(spell);
  query.on_enter(count);
  query.on_exit(count);
  world.on_set(spell, count);
  world.on_remove(spell, count);

  const Entity entity = world.spawn();
  world.add(entity, spell);
  world.set(entity, RuntimeValue(spell).set("cost", 4));
  query.each([&](Entity match) { query.get_mut(match, cost) += query.get(match, cost); });
  query.each_chunk([&](const RuntimeChunk& chunk) {
    expect(chunk.size() == 1 && chunk.entities()[0] == entity && !chunk.has(health));
  });
  expect(++world.get_mut(entity, cost) == 9 && world.get(entity, spell).type() == spell &&
         world.has(entity, spell));
  expect(fresh.entities() == query.entities() && query.contains(entity) &&
         watch.read().entered.size() == 1);
  fresh.advance();
  expect(fresh.count() == 0);

  world.emit(world.get(entity, spell));
  Pipeline pipeline{world};
  pipeline.add("script",
               [&](RuntimeQuery spells, RuntimeWriter writer, Commands commands,
                   ParallelCommands later, Interner strings) {
                 const Interned word = strings.intern("word");
                 expect(spells.count() == 1 && strings.text(word) == "word");
                 writer.emit(RuntimeValue(spell));
                 commands.add(entity, health);
                 commands.set(entity, RuntimeValue(health));
                 commands.remove(entity, health);
                 later.add(entity, health);
                 later.set(entity, RuntimeValue(health).set("points", 6));
                 later.remove(entity, spell);
               },
               {.queries = {spec}, .events = {spell}});
  pipeline.run(1);
  int costs = 0;
  const auto events = reader.read();
  for (const ValueView event : events) {
    costs += event.get<int>("cost");
  }
  expect(costs == 11 && events.size() == 2 && reader.dropped() == 0 && calls == 4 &&
         world.get<Health>(entity).points == 6);
  world.remove(entity, health);
  expect(!world.has<Health>(entity));
}

} // namespace

int main() {
  pipelines();
  schemas();
  run_time_types();
  return failures;
}
