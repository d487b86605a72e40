// Each allocation that the explorer's edits ask of the world fails in turn.

#include "remote/served.hpp"
#include "support.hpp"

namespace harbour {
namespace {

class Starved final : public Served {
public:
  explicit Starved(test::CheckedMemory& memory) : Served({.capacity = 0, .memory = &memory}) {}

  /// Returns how many requests were answered with 500. Each of those is made again.
  int work() {
    const std::function<std::string()> requests[] = {
        [&] { return edit("add", gun, {{"type", "harbour::Ledger"}}); },
        [&] { return edit("link", gun, {{"type", "harbour::Owes"}, {"target", id(raider)}}); },
        [&] { return edit("spawn", dinghy, {{"name", "Tender"}, {"parent", id(fleet)}}); },
        [&] { return edit("destroy", valiant); },
        [&] { return undo(); },
        [&] { return get("query", {{"query", "Ship, Owes($this, $p)"}}).outcome(); }};
    int failures = 0;
    for (const std::function<std::string()>& request : requests) {
      if (const std::string outcome = request(); outcome != "200") {
        ++failures;
        EXPECT_TRUE(says(outcome, "500 memory ran out"));
        EXPECT_EQ(request(), "200");
      }
    }
    return failures;
  }

  void expect_all_done() {
    EXPECT_TRUE(world.lookup("Fleet/Tender") && world.lookup("Fleet/Valiant/fore"));
    EXPECT_EQ(world.size(), 7U);
    EXPECT_TRUE(world.has<Ledger>(world.lookup("Fleet/Valiant/fore")));
  }

private:
  void TestBody() override {}
};

TEST(RemoteShortage, ARequestThatRunsOutOfMemoryCanBeMadeAgain) {
  int failures = 0;
  for (int allocation = 0;; ++allocation) {
    SCOPED_TRACE(allocation);
    test::CheckedMemory memory;
    Starved served(memory);
    const std::size_t before = memory.allocations;
    memory.fuse.arm(allocation);
    failures += served.work();
    served.expect_all_done();
    if (memory.allocations - before <= static_cast<std::size_t>(allocation) || HasFailure()) {
      break;
    }
  }
  EXPECT_GT(failures, 10);
}

} // namespace
} // namespace harbour
