#include "support.hpp"

#include <any>

namespace test {
namespace {

RuntimeType define_item(Storage storage = Storage::table) {
  const RuntimeType size =
      RuntimeType::define({.name = "Size"}, {{"width", 2.5F}, {"height", ValueKind::float32}});
  return RuntimeType::define({.name = "Item", .storage = storage},
                             {{"count", 1},
                              {"label", std::string("a label too long for the small buffer")},
                              {"sizes", size, 2},
                              {"owner", ValueKind::ref},
                              {"code", ValueKind::bounded_string, 5},
                              {"script", ValueKind::opaque},
                              {"tags", std::vector<int>{}}});
}

SUITE_FOR_EACH_STORAGE(RuntimeIn);

TYPED_TEST(RuntimeIn, AComponentIsAddedSetReadAndRemovedWithHooksAndTracking) {
  World world;
  world.declare(define_item(TypeParam::storage));
  const RuntimeType item = world.type("Item");
  const FieldOf<int> count = item.field<int>("count");
  Log log;
  const auto note = [&](const char* sign) {
    return [&log, sign](Entity, ValueView value) {
      log.push_back(sign + std::to_string(value.get<int>("count")));
    };
  };
  world.on_add(item, note("+"));
  world.on_set(item, note("="));
  world.on_remove(item, note("-"));
  const RuntimeQuery changed = world.query(QuerySpec().changed(item));
  const Entities e = world.spawn_many(3);
  world.add(e[0], item);
  in_loop(world, [&] {
    world.set(
        e[1],
        RuntimeValue(item).set("count", 5).set("owner", Ref(e[2])).set("script", std::any(7)));
  });
  changed.advance();
  world.add<Health>(e[1]);
  world.get_mut(e[0], count) += 1;
  EXPECT_EQ(changed.entities(), Entities{e[0]});
  world.destroy(e[2]);
  const RuntimeValue copy = world.get(world.clone(e[1]), item);
  EXPECT_EQ(copy.get<std::string>("label"), "a label too long for the small buffer");
  EXPECT_EQ(copy.get<Ref>("owner").previous(), e[2]);
  EXPECT_EQ(std::any_cast<int>(copy.get<std::any>("script")), 7);
  EXPECT_EQ(copy[2][1][0].get<float>(), 2.5F);
  EXPECT_EQ(copy.get<BoundedString<5>>("code").view(), "");
  world.set(e[0], copy);
  world.remove(e[0], item);
  EXPECT_FALSE(world.has(e[0], item));
  EXPECT_ERROR(missing_component, world.get(e[0], count));
  EXPECT_EQ(log, (Log{"+1", "+5", "+5", "=5", "-5"}));
}

TEST(Runtime, MistakesAreNamed) {
  const RuntimeType item = define_item();
  const auto define = [](const std::vector<FieldSpec>& fields,
                         const Traits& traits = {.name = "Bad"}) {
    return error_of([&] { (void)RuntimeType::define(traits, fields); });
  };
  EXPECT_MENTIONS(define({}, {}), "need a name");
  EXPECT_MENTIONS(define({{"x", 1}, {"x", 2}}), "\"x\" is there twice");
  EXPECT_MENTIONS(define({{"a.b", 1}}), "\"a.b\" needs a name");
  EXPECT_MENTIONS(define({{"list", ValueKind::vector}}), "\"list\" needs a value");
  EXPECT_MENTIONS(define({{"huge", ValueKind::int64, SIZE_MAX / 4}}),
                  "\"huge\" makes the type larger");
  EXPECT_MENTIONS(define({{"text", ValueKind::string}}, {.name = "Bad", .layout = Layout::fields}),
                  "trivially copyable");
  EXPECT_MENTIONS(error_of([&] { (void)item.field<int>("cuont"); }), "did you mean \"count\"?");
  EXPECT_MENTIONS(error_of([&] { (void)item.field<double>("sizes[1].width"); }),
                  "it is float32, not float64");
  EXPECT_ERROR(bad_argument, item.field<float>("sizes[2].width"));
  World world;
  const Entity entity = world.spawn();
  EXPECT_ERROR(undeclared, world.add(entity, item));
  EXPECT_ERROR(bad_argument, world.add(entity, world.type("Nothing")));
  world.declare(item);
  world.declare(define_item());
  EXPECT_ERROR(type_conflict, world.declare(RuntimeType::define({.name = "Item"}, {})));
  EXPECT_ERROR(bad_argument, world.query(QuerySpec().with(item).write(item)));
  EXPECT_EQ(world.types().size(), 1U);
}

struct Extent {
  float width, height;
};
struct SwappedExtent {
  float height, width;
};

TEST(Runtime, ANestedFieldIsReadAsAStructOfTheSameShapeOnly) {
  RuntimeValue value(RuntimeType::of<Health>());
  const RuntimeValue item = RuntimeValue(define_item()).set("sizes[1]", Extent{3, 4});
  value = item;
  EXPECT_EQ(value.type().name(), "Item");
  EXPECT_EQ(value.get<float>("sizes[1].height"), 4);
  EXPECT_EQ((value.get<std::array<Extent, 2>>("sizes")[0].width), 2.5F);
  EXPECT_ERROR(type_conflict, value.get<SwappedExtent>("sizes[0]"));
  EXPECT_ERROR(type_conflict, (value.get<std::array<SwappedExtent, 2>>("sizes")));
  EXPECT_ERROR(type_conflict, (value.get<std::array<Extent, 3>>("sizes")));
}

TEST(Runtime, QueriesMixBothKindsOfTypeAndGiveTypedSpans) {
  World world;
  const RuntimeType heat = RuntimeType::define({.name = "Heat", .layout = Layout::fields},
                                               {{"level", 1.0F}, {"rate", 2.0F}});
  world.declare(heat);
  world.declare<Health, Frozen, Position>();
  const RuntimeType health = RuntimeType::of<Health>();
  const RuntimeType position = RuntimeType::of<Position>();
  const Entities e = world.spawn_many(4, Health{3});
  std::ranges::for_each(e, [&](Entity entity) { world.add(entity, heat); });
  world.add<Frozen>(e[1]);
  world.add<Position>(e[3]);
  const Watch<> watch = world.watch(QuerySpec().with(heat));
  watch.read();
  const RuntimeQuery query = world.query(QuerySpec()
                                             .write(heat)
                                             .with(health)
                                             .optional(position)
                                             .without(RuntimeType::of<Frozen>())
                                             .any({health, position}));
  query.each_chunk([&](const RuntimeChunk& chunk) {
    const std::span<float> levels = chunk.write(heat.field<float>("level"));
    std::ranges::transform(chunk.read(health.field<int>("points")), levels.begin(),
                           [](int points) { return points * 2; });
    EXPECT_EQ(chunk.has(position), chunk.entities()[0] == e[3]);
    EXPECT_ERROR(undeclared, chunk.write(health.field<int>("points")));
    EXPECT_ERROR(bad_argument, chunk.read(position.field<float>("x")));
  });
  EXPECT_EQ(world.get(e[2], heat).get<float>("level") + world.get(e[1], heat).get<float>("level"),
            7);
  EXPECT_EQ(watch.read().changed.size(), query.count());
}

TEST(Runtime, SystemsAreOrderedByTheirSpecsAndShareEventsWithTypedOnes) {
  World world{{.threads = 2}};
  const RuntimeType item = define_item();
  const RuntimeType health = RuntimeType::of<Health>();
  world.declare(item);
  world.declare(health);
  world.spawn_many(40, Health{2});
  Pipeline pipeline{world, {.ordering = Ordering::data_flow}};
  Log heard;
  pipeline.add("listen",
               [&](const RuntimeReader& items, Reader<Health> typed) {
                 for (const ValueView event : items.read()) {
                   heard.push_back(event.get<std::string>("label") +
                                   std::to_string(typed.read().size()));
                 }
               },
               {.events = {item}});
  pipeline.add("send",
               [&](const RuntimeQuery& rows, RuntimeWriter items, RuntimeWriter healths,
                   ParallelCommands commands) {
                 rows.each([&](Entity entity) {
                   items.emit(RuntimeValue(item).set("label", std::string(30, 'x')));
                   healths.emit(RuntimeValue(health));
                   commands.add(entity, item);
                 });
                 EXPECT_ERROR(type_conflict, items.emit(RuntimeValue(health)));
               },
               {.queries = {QuerySpec().with(health)}, .events = {item, health}});
  pipeline.add("heal", [](Query<Health>) {});
  EXPECT_ERROR(bad_argument, pipeline.add("bare", [](const RuntimeQuery&) {}));
  pipeline.run(0);
  EXPECT_EQ(pipeline.order(), (Log{"heal", "send", "listen"}));
  ASSERT_EQ(heard.size(), 40U);
  EXPECT_EQ(heard[0], std::string(30, 'x') + "40");
  EXPECT_EQ(world.query(QuerySpec().with(item)).count(), 40U);
}

} // namespace
} // namespace test
