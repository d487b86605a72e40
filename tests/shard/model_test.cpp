// The same bits on any number of ranks and threads, through saves and rollbacks.

#include "shard/colony.hpp"
#include "shard/thread_ranks.hpp"
#include "support.hpp"

#include <fstream>

namespace test {
namespace {

namespace fs = std::filesystem;
using History = std::vector<std::uint64_t>;

struct Plan {
  std::uint64_t seed = 1;
  unsigned threads = 1;
  int steps = 14;
  fs::path load{};
  fs::path save{};
  bool rolls_back = false;
};

fs::path fresh_folder() {
  const fs::path folder =
      fs::path("shard") / testing::UnitTest::GetInstance()->current_test_info()->name();
  fs::remove_all(folder);
  fs::create_directories(folder);
  return folder;
}

template <class Real = float, std::size_t Axes = 2>
History history_on(std::size_t ranks, const Plan& plan) {
  const std::vector<History> all = on_ranks(ranks, [&](Rank& rank) {
    colony::Colony<Real, Axes> game(plan.seed, plan.threads);
    game.sow(rank.number, rank.count, 200);
    shard::Domain domain = rank.split(game.world, game.options());
    domain.deliver<colony::Greeting>();
    plan.load.empty() ? domain.exchange()
                      : *domain.load_file(plan.load, {.pipelines = {&game.pipeline}});
    History history;
    for (int step = 0; step < plan.steps; ++step) {
      if (Checkpoint point; plan.rolls_back && step == 5) {
        checkpoint(game.world, point, {.pipelines = {&game.pipeline}});
        game.step(domain);
        game.step(domain);
        rollback(game.world, point, {.pipelines = {&game.pipeline}});
        domain.rebalance();
      }
      rank.clock +=
          std::chrono::microseconds(Random(plan.seed, rank.number, history.size()).below(1000));
      game.step(domain);
      history.push_back(domain.checksum());
    }
    plan.save.empty()
        ? void()
        : *domain.save_file(plan.save, {.compression = 1, .pipelines = {&game.pipeline}});
    if (ranks > 1 && plan.steps > 10) {
      shard::Total copies;
      copies.add(static_cast<double>(domain.usage().copies));
      EXPECT_GT(domain.reduce(copies).sum(), 0);
      EXPECT_GT(domain.usage().moved, 0U);
    }
    return history;
  });
  EXPECT_EQ(std::ranges::count(all, all[0]), std::ssize(all));
  return all[0];
}

template <class Real, std::size_t Axes> void compare_ranks(std::uint64_t seed) {
  const History alone = history_on<Real, Axes>(1, {.seed = seed});
  EXPECT_EQ(std::set(alone.begin(), alone.end()).size(), alone.size());
  for (const std::size_t ranks : {2 + (seed % 2), 4 + (seed % 5)}) {
    EXPECT_EQ(
        (history_on<Real, Axes>(
            ranks, {.seed = seed, .threads = ranks < 4 ? 3U : 1U, .rolls_back = seed % 3 == 0})),
        alone)
        << "seed " << seed << " on " << ranks;
  }
}

TEST(ShardModel, AColonyHasOneHistoryOnAnyRanksAndThreads) {
  const char* more = std::getenv("MUSTER_SHARD_SEEDS"); // NOLINT(concurrency-mt-unsafe)
  for (std::uint64_t seed = 0; seed < (more != nullptr ? std::stoul(more) : 4); ++seed) {
    (seed + (seed / 4)) % 4 < 2 ? compare_ranks<float, 2>(seed) : compare_ranks<double, 3>(seed);
  }
}

TEST(ShardModel, ASaveOfThreeRanksResumesOnOthers) {
  const fs::path folder = fresh_folder() / "save";
  const History unbroken = history_on(1, {.steps = 12});
  history_on(2, {.steps = 2, .save = folder});
  history_on(3, {.steps = 8, .save = folder});
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 4);
  for (const std::size_t ranks : {1U, 2U, 5U}) {
    EXPECT_EQ(history_on(ranks, {.steps = 4, .load = folder}),
              History(unbroken.begin() + 8, unbroken.end()));
  }
}

TEST(ShardSaves, TheSampleOfFormat2Opens) {
  const History unbroken = history_on(1, {.steps = 10});
  EXPECT_EQ(history_on(2, {.steps = 2, .load = MUSTER_TESTS "/shard/samples/format-2"}),
            History(unbroken.begin() + 8, unbroken.end()));
}

/// Runs the call on two ranks of a colony, and returns its error. The world must stay as it was.
std::optional<Error> failure_of(const std::function<Result<void>(shard::Domain&)>& call) {
  const std::vector<std::optional<Error>> errors = on_ranks(2, [&](Rank& rank) {
    colony::Colony<float, 2> game(2, 1);
    game.sow(rank.number, rank.count, 30);
    shard::Domain domain = rank.split(game.world, game.options());
    domain.deliver<colony::Greeting>();
    domain.exchange();
    const std::uint64_t before = domain.checksum();
    const Result<void> result = call(domain);
    EXPECT_EQ(domain.checksum(), before);
    return result ? std::nullopt : std::optional(result.error());
  });
  EXPECT_STREQ(errors[0].value().what(), errors[1].value().what());
  return errors[0];
}

TEST(ShardSaves, OneThatIsDamagedOrMissingChangesNothing) {
  const fs::path folder = fresh_folder() / "save";
  const auto load = [&](shard::Domain& domain) { return domain.load_file(folder); };
  EXPECT_MENTIONS(failure_of(load), "index.muster: No such file");
  history_on(2, {.steps = 1, .save = folder});
  EXPECT_MENTIONS(failure_of([&](shard::Domain& domain) {
                    return domain.load_file(folder, {.max_bytes = 2000});
                  }),
                  "max_bytes");
  const fs::path last = std::ranges::max(std::vector<fs::path>(fs::directory_iterator(folder), {}));
  fs::resize_file(last, fs::file_size(last) - 1);
  EXPECT_MENTIONS(failure_of(load), "rank 1: " + last.string() + ": the save is damaged");
  fs::remove(last);
  EXPECT_MENTIONS(failure_of(load), "rank 1: cannot read " + last.string());
  *save_file(World(), folder / "index.muster");
  EXPECT_MENTIONS(failure_of(load), "not the index of a Domain's save");
}

TEST(ShardSaves, OneThatFailsLeavesTheLastAndAllOtherFiles) {
  const fs::path folder = fresh_folder();
  EXPECT_MENTIONS(
      failure_of([&](shard::Domain& domain) { return domain.save_file(folder / "no/such"); }),
      "cannot make the folder");
  std::ofstream(folder / "part-of-my-notes.muster") << "mine";
  history_on(3, {.steps = 1, .save = folder});
  const std::set<fs::path> files(fs::directory_iterator(folder), {});
  EXPECT_EQ(files.size(), 5U);
  fs::permissions(folder / "index.muster", fs::perms::owner_read);
  EXPECT_MENTIONS(failure_of([&](shard::Domain& domain) { return domain.save_file(folder); }),
                  "read-only");
  EXPECT_EQ(std::set<fs::path>(fs::directory_iterator(folder), {}), files);
  EXPECT_EQ(history_on(2, {.steps = 1, .load = folder}).back(), history_on(1, {.steps = 2}).back());
}

} // namespace
} // namespace test
