#include "model/property.hpp"
#include "support.hpp"
#include "threads/executors.hpp"

// Random pipelines must leave the same world, however their jobs are run.

namespace test {
namespace {

using Packed = Number<Storage::table>;
using Other = Number<Storage::table, 1>;
using Masked = Number<Storage::bitmap>;
using Pooled = Number<Storage::sparse>;

constexpr ParallelOptions fine{.grain = 16};

int stir(int value, std::uint64_t with) {
  return static_cast<int>(detail::mix_hash(static_cast<std::uint64_t>(value), with) >> 44);
}

template <class To, class From> void blend(Query<To, const From> rows) {
  rows.par_each([](To& to, const From& from) { to.value = stir(to.value, from.value); }, fine);
}

template <class T, class Made> void churn(Query<const T> rows, ParallelCommands commands) {
  rows.par_each(
      [&](Entity entity, const T& number) {
        const int choice = stir(number.value, entity.bits()) % 24;
        if (choice == 0) {
          commands.destroy(entity);
        } else if (choice == 1) {
          commands.set(commands.spawn(Packed{number.value}), Made{choice});
        } else if (choice < 5) {
          commands.set(entity, Made{number.value});
        } else if (choice == 5) {
          commands.remove<Made>(entity);
        }
      },
      fine);
}

template <class T> void announce(Query<const T> rows, Writer<int> events) {
  rows.par_each([&](const T& number) { events.emit(number.value); }, fine);
}

void listen(Reader<int> events, Res<Health> digest) {
  for (const int value : events.read()) {
    digest->points = stir(digest->points, static_cast<std::uint64_t>(value));
  }
}

void total(Query<const Other> rows, Res<Position> sum) {
  sum->x = rows.par_reduce(
      sum->x, [](const Other& number) { return 1 / static_cast<float>(number.value + 1); },
      std::plus<>(), fine);
}

void barrier(Query<const Masked> rows, Res<const Health> digest, Commands commands) {
  commands.spawn(Packed{digest->points}, Other{}, Masked{});
  rows.par_each([&](Entity entity, const Masked& m) { commands.set(entity, Pooled{m.value}); },
                fine);
}

Task ripen(Query<Pooled> rows, int pause) {
  co_await frames(pause);
  rows.each([&](Pooled& number) { number.value = stir(number.value, 1); });
}
void sow(Tasks tasks, Query<Pooled> rows, Time time) {
  tasks.start(ripen(rows, static_cast<int>(time.tick % 3)));
}

void adopt(Query<const Packed, Changed<Packed>> rows, Query<Other> others,
           ParallelCommands commands) {
  rows.par_each(
      [&](Entity entity, const Packed& number) {
        if (number.value % 16 == 0 && others.contains(entity)) {
          ++others.get_mut<Other>(entity).value;
          commands.link<ChildOf>(commands.spawn(Masked{number.value}), entity);
        }
      },
      fine);
}

void follow(Watch<const Other> watch, Removed<Masked> removed, Writer<int> events) {
  for (const Entity entity : watch.read().changed) {
    events.emit(static_cast<int>(entity.index()));
  }
  events.emit(static_cast<int>(removed.read().size()));
}

void stumble(Query<Other> /*rows*/, Time time) {
  if (time.tick == 2) {
    throw std::logic_error("the user's");
  }
}

struct Choice {
  int system;
  SystemOptions options;
};

void add_chosen(Pipeline& pipeline, const std::string& name, const Choice& choice) {
  int number = 0;
  const auto offer = [&](auto... systems) {
    ((number++ == choice.system ? pipeline.add(name, systems, choice.options) : void()), ...);
  };
  offer(blend<Packed, Other>, blend<Other, Masked>, blend<Masked, Pooled>, blend<Pooled, Packed>,
        churn<Packed, Masked>, churn<Masked, Other>, churn<Other, Pooled>, announce<Packed>,
        announce<Pooled>, listen, total, barrier, sow, stumble, adopt, follow);
}

std::vector<std::uint64_t> outcome(const std::vector<Choice>& choices,
                                   const WorldOptions& options) {
  World world{options};
  world.set_resource(Health{});
  world.set_resource(Position{});
  world.spawn_many(150, [](std::size_t row) {
    const int value = static_cast<int>(row);
    return std::tuple{Packed{value}, Other{value * 3}, Masked{value * 5}};
  });
  const Reader<int> events = world.reader<int>();
  Pipeline pipeline{world, {.stages = {"0", "1"}}};
  for (std::size_t at = 0; at < choices.size(); ++at) {
    add_chosen(pipeline, std::to_string(at), choices[at]);
  }
  std::vector<std::uint64_t> seen;
  for (int tick = 0; tick < 5; ++tick) {
    try {
      pipeline.run(1);
    } catch (const std::logic_error&) {
      seen.push_back(0);
    }
  }
  world.query<Optional<Packed>, Optional<Other>, Optional<Masked>, Optional<Pooled>>().each(
      [&](Entity entity, Packed* a, Other* b, Masked* c, Pooled* d) {
        const auto value = [](auto* number) -> std::uint64_t {
          return number ? number->value : -1;
        };
        seen.insert(seen.end(), {entity.bits(), value(a), value(b), value(c), value(d)});
      });
  std::ranges::copy(events.read(), std::back_inserter(seen));
  seen.push_back(static_cast<std::uint64_t>(world.resource<Health>().points));
  seen.push_back(std::bit_cast<std::uint32_t>(world.resource<Position>().x));
  seen.push_back(world.spawn().bits());
  return seen;
}

TEST(ThreadsModel, RandomPipelinesGiveOneWorld) {
  EXPECT_TRUE(check_property([] {
    std::vector<Choice> choices;
    for (int count = 2 + *below(12); count > 0; --count) {
      choices.push_back({*below(16),
                         {.stage = std::to_string(*below(4) / 3),
                          .order = *below(2),
                          .every = 1 + static_cast<unsigned>(*below(4) / 3)}});
    }
    const std::vector<std::uint64_t> serial = outcome(choices, {});
    ShufflingExecutor executor;
    RC_ASSERT(outcome(choices, {.threads = 2}) == serial);
    RC_ASSERT(outcome(choices, {.threads = 7}) == serial);
    RC_ASSERT(outcome(choices, {.executor = &executor}) == serial);
  }));
}

} // namespace
} // namespace test
