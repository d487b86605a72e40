#include "support.hpp"

#include <nlohmann/json.hpp>

namespace test {
namespace {

TEST(Reports, TheTraceIsJsonWithTheLatestRunsOfEachSystem) {
  const std::string name = "a \"b\"\\\n\xc3\xa9";
  World world;
  Pipeline pipeline{world, {.profile = true}};
  pipeline.add(name, [] {});
  for (int tick = 0; tick < 300; ++tick) {
    pipeline.run(0);
  }
  const nlohmann::json events = nlohmann::json::parse(pipeline.chrome_trace()).at("traceEvents");
  ASSERT_EQ(events.size(), 256U);
  EXPECT_EQ(events.front().at("name"), name);
  EXPECT_EQ(events.front().at("args").at("tick"), 44);
  EXPECT_EQ(events.back().at("cat"), "update");
  EXPECT_GT(events.back().at("ts").get<double>(), 0);
  EXPECT_ERROR(bad_argument, Pipeline(world).chrome_trace());
}

TEST(Reports, TheGraphShowsWhoWaitsAndWhy) {
  World world;
  Pipeline pipeline{world};
  pipeline.add("he\"al", [](Query<Health>) {});
  pipeline.add("move", [](Query<Position>) {});
  pipeline.add("show", [](Query<const Health>) {});
  const std::string graph = pipeline.graphviz();
  EXPECT_NE(graph.find(R"(s0_0 [label="he\"al"])"), std::string::npos) << graph;
  EXPECT_NE(graph.find(R"(s0_0 -> s0_2 [label="test::Health"])"), std::string::npos) << graph;
  EXPECT_EQ(graph.find("-> s0_1"), std::string::npos) << graph;
}

} // namespace
} // namespace test
