#include "model/property.hpp"
#include "support.hpp"

namespace test {
namespace {

void idle() {}
void writes_health(Query<Health> /*query*/) {}
void reads_health(Query<const Health> /*query*/) {}

TEST(Ordering, IsStageThenAfterAndBeforeThenOrderThenRegistration) {
  World world;
  Pipeline pipeline{world, {.stages = {"input", "update", "draw"}}};
  Log ran;
  const auto add = [&](const std::string& name, const SystemOptions& options) {
    pipeline.add(
        name, [&ran, name](Time time) { ran.push_back(std::string(time.stage) + ' ' + name); },
        options);
  };
  add("paint", {.stage = "draw", .order = -9});
  add("b", {});
  add("a", {});
  add("late", {.order = -5, .after = "a"});
  add("early", {.order = -1});
  add("keys", {.stage = "input", .order = 9, .after = "paint"});
  pipeline.run(0);
  EXPECT_EQ(pipeline.order(), (Log{"keys", "early", "b", "a", "late", "paint"}));
  EXPECT_EQ(ran, (Log{"input keys", "update early", "update b", "update a", "update late",
                      "draw paint"}));
}

TEST(Ordering, ARuleBindsSystemsThatComeLater) {
  World world;
  Pipeline pipeline{world};
  pipeline.add("last", idle, {.after = {"middle", writers_of<Health>}});
  pipeline.add("reader", reads_health);
  pipeline.add("first", idle, {.before = readers_of<Health>});
  pipeline.add("middle", idle, {.after = std::vector<std::string>{"reader"}});
  pipeline.add("writer", writes_health);
  EXPECT_EQ(pipeline.order(), (Log{"first", "reader", "middle", "writer", "last"}));
}

TEST(Ordering, DataFlowPutsWritersFirstUnlessToldOtherwise) {
  World world;
  Pipeline pipeline{world, {.ordering = Ordering::data_flow}};
  pipeline.add("show", [](Res<const int>, Reader<Frozen>) {});
  pipeline.add("count", [](Query<const Health>, Res<int>) {});
  pipeline.add("heal", writes_health);
  pipeline.add("freeze", [](Writer<Frozen>) {});
  pipeline.add("remember", reads_health, {.before = "heal"});
  EXPECT_EQ(pipeline.order(), (Log{"freeze", "remember", "heal", "count", "show"}));
}

TEST(Ordering, ACycleIsRefusedWithItsSystemsAndTypes) {
  World world;
  Pipeline pipeline{world, {.ordering = Ordering::data_flow}};
  pipeline.add("hurt", [](Query<Health, const Position>) {});
  const auto flee = [](Query<const Health, Position>) {};
  const std::optional<Error> error = error_of([&] { pipeline.add("flee", flee); });
  EXPECT_EQ(error->code(), Errc::cycle);
  EXPECT_MENTIONS(error, "\"hurt\" writes test::Health, which \"flee\" reads");
  EXPECT_MENTIONS(error, "\"flee\" writes test::Position, which \"hurt\" reads");
  EXPECT_EQ(pipeline.order(), Log{"hurt"});
  pipeline.add("flee", flee, {.before = "hurt"});
  EXPECT_EQ(pipeline.order(), (Log{"flee", "hurt"}));
}

TEST(Ordering, BadOptionsAreRefusedAndChangeNothing) {
  World world;
  Pipeline pipeline{world, {.stages = {"only"}}};
  pipeline.add("a", idle, {.after = "b"});
  EXPECT_ERROR(cycle, pipeline.add("b", idle, {.after = "a"}));
  EXPECT_ERROR(cycle, pipeline.add("c", idle, {.before = "c"}));
  EXPECT_ERROR(bad_argument, pipeline.add("d", idle, {.every = 0}));
  EXPECT_MENTIONS(error_of([&] { pipeline.add("e", idle, {.stage = "other"}); }),
                  "no stage \"other\"; it has \"only\"");
  EXPECT_EQ(pipeline.order(), Log{"a"});
  EXPECT_ERROR(bad_argument, Pipeline(world, {.stages = {"same", "same"}}));
}

/// The order by the plainest means: the first system whose rules are met, again and again.
struct OrderModel {
  struct Entry {
    std::string name;
    int order;
    int access; ///< 0 none, 1 reads, 2 writes.
    Log after;
    Log before;
  };

  [[nodiscard]] std::optional<Log> sorted(bool data_flow) const {
    const std::size_t count = entries.size();
    std::vector<std::vector<bool>> first(count, std::vector<bool>(count));
    for_pairs([&](std::size_t a, std::size_t b) {
      first[a][b] = std::ranges::count(entries[b].after, entries[a].name) +
                        std::ranges::count(entries[a].before, entries[b].name) >
                    0;
    });
    auto leads = first;
    for (std::size_t via = 0; via < count; ++via) {
      for_pairs([&](std::size_t a, std::size_t b) {
        leads[a][b] = leads[a][b] || (leads[a][via] && leads[via][b]);
      });
    }
    for_pairs([&](std::size_t a, std::size_t b) {
      const bool flows = data_flow && entries[a].access == 2 && entries[b].access == 1;
      first[a][b] = first[a][b] || (flows && !leads[b][a]);
    });
    return pick_in_turn(first);
  }

  void for_pairs(const std::function<void(std::size_t, std::size_t)>& visit) const {
    for (std::size_t at = 0; at < entries.size() * entries.size(); ++at) {
      visit(at / entries.size(), at % entries.size());
    }
  }

  [[nodiscard]] std::optional<Log> pick_in_turn(const std::vector<std::vector<bool>>& first) const {
    std::vector<std::size_t> left(entries.size());
    std::iota(left.begin(), left.end(), 0);
    std::ranges::sort(left, {}, [&](std::size_t at) { return std::pair(entries[at].order, at); });
    Log names;
    while (!left.empty()) {
      const auto next = std::ranges::find_if(left, [&](std::size_t b) {
        return std::ranges::none_of(left, [&](std::size_t a) { return first[a][b]; });
      });
      if (next == left.end()) {
        return std::nullopt;
      }
      names.push_back(entries[*next].name);
      left.erase(next);
    }
    return names;
  }

  std::vector<Entry> entries;
};

TEST(OrderingModel, RandomRulesGiveThePlainOrderOrACycle) {
  EXPECT_TRUE(check_property([] {
    const bool data_flow = *below(2) == 1;
    World world;
    Pipeline pipeline{world,
                      {.ordering = data_flow ? Ordering::data_flow : Ordering::registration}};
    OrderModel model;
    const auto names = [](int count) {
      Log some;
      while (count-- > 0) {
        some.push_back(std::to_string(*below(14)));
      }
      return some;
    };
    for (int step = 0; step < 60; ++step) {
      const OrderModel::Entry entry{names(1)[0], *below(3), *below(3), names(*below(3)),
                                    names(*below(2))};
      const SystemOptions options{
          .order = entry.order, .after = entry.after, .before = entry.before};
      OrderModel next = model;
      const bool leaves =
          std::erase_if(next.entries, [&](const auto& old) { return old.name == entry.name; }) != 0;
      if (!leaves) {
        next.entries.push_back(entry);
      }
      const std::optional<Errc> code = code_of([&] {
        if (leaves) {
          pipeline.remove(entry.name);
        } else if (entry.access == 0) {
          pipeline.add(entry.name, idle, options);
        } else if (entry.access == 1) {
          pipeline.add(entry.name, reads_health, options);
        } else {
          pipeline.add(entry.name, writes_health, options);
        }
      });
      RC_ASSERT((code == Errc::cycle) == !next.sorted(data_flow).has_value());
      model = code ? model : next;
      RC_ASSERT(pipeline.order() == *model.sorted(data_flow));
    }
  }));
}

} // namespace
} // namespace test
