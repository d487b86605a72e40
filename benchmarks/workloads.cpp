#include "harness.hpp"
#include "scene.hpp"

namespace bench {

const std::vector<Workload>& workloads() {
  const std::size_t all = standard_count;
  constexpr Target arrays{"arrays"};
  constexpr Target entt{"EnTT"};
  constexpr Target raw_pages{"raw EnTT pages"};
  static const std::vector<Workload> list{
      {"iterate 1k", 1000, {{"arrays", 1 / 1.5}, {"arrays plain", 0, Build::baseline}, entt}, 200},
      {"iterate 100k",
       all,
       {{"arrays", 1 / 1.1},
        {"arrays plain", 2.5, Build::baseline},
        entt,
        raw_pages,
        {"arrays plain", 1 / 3.0, Build::debug},
        {"EnTT", 0, Build::debug}}},
      {"iterate 1M", large_count, {{"arrays", 1 / 1.15}, entt}, 1, 15},
      {"fragmented", all, {{"EnTT", 4}, arrays}},
      {"partial", all / 2, {{"EnTT", 5}, arrays}},
      {"filtered",
       all,
       {{"EnTT", 4, Build::any, "Muster table"},
        {"EnTT", 1.1, Build::any, "Muster bitmap"},
        arrays}},
      {"rare", large_count / 1000, {{"EnTT", 2}, arrays}, 20},
      {"add_remove",
       2 * all,
       {{"EnTT", 2.2}, {"EnTT group", 1, Build::any, "Muster table"}, arrays},
       1,
       25},
      {"batch_tag", 2 * all, {{"EnTT", 100}, arrays}, 1, 20},
      {"spawn", all, {{"EnTT", 4}, arrays}, 1, 8},
      {"spawn_bulk", all, {{"EnTT", 13}, arrays}, 1, 8},
      {"destroy", all, {{"EnTT", 6}, arrays}, 1, 6},
      {"random_get 100k", all, {{"EnTT storage", 1}, arrays}},
      {"random_get 1M", large_count, {{"EnTT registry", 2}, {"EnTT storage"}, arrays}, 1, 5},
      {"changed", large_count / 100, {{"EnTT", 1.5}, arrays}, 1, 20},
      {"changed 100", 100, {{"a tenth", 1 / 3.0}}, 1, 40},
      {"watched", all, {{"unwatched", 1 / 1.1}}},
      {"hierarchy", all, {{"EnTT", 1.2}, arrays}},
      // For each link. Ten times as many may take twenty times as long.
      {"links deep", large_count, {{"100k at a time", 0.5}}, 1, 2, Unit::ns, 2},
      {"links wide", large_count, {{"100k at a time", 0.5}}, 1, 2, Unit::ns, 2},
      {"one_field", large_count, {{"structs", 5}}, 1, 15},
      {"iterate split", all, {{"structs"}}},
      {"runtime_loop", all, {{"typed", 1 / 1.1}}, 10},
      {"snapshot", all, {{"EnTT", 3}, arrays}, 1, 10},
      // For each entity. Ten times as many may take twenty times as long.
      {"snapshot 1M", large_count, {{"100k at a time", 0.5}}, 1, 3, Unit::ns, 2},
      {"checkpoint", all, {{"arrays", 1 / 1.5}}, 1, 20},
      {"checkpoint 1%", large_count, {{"all written", 10}}, 1, 5},
      {"rollback", all, {{"arrays", 1 / 1.5}}, 1, 20},
      {"rollback 1%", large_count, {{"all written", 10}}, 1, 5},
      {"kernel", large_count, {{"OpenCL", 1 / 1.15}}, 1, 30},
      {"frame", 1, {{"EnTT", 3.5}, arrays, {"EnTT", 0, Build::debug}}, 1, 60, Unit::us, 5},
      {"systems", system_count, {{"arrays", 1 / 6.0}, entt}, 100},
      {"par_each", all, {{"one thread", 1.8}, {"hand-split", 1 / 1.05}}, 1, 12},
      {"par_each 1k", 1000, {{"each", 1 / 1.2}}, 200},
      {"events",
       event_count,
       {{"std::vector", 1 / 2.0, Build::any, "Muster Writer"},
        {"std::vector", 1 / 2.0, Build::any, "Muster World"}},
       10},
      {"tasks", task_count, {{"bare", 1 / 3.0}}, 20},
      // For each system. Ten times as many may take fifteen times as long.
      {"add_systems", added_systems, {{"100 at a time", 10 / 15.0}}, 1, 10},
      {"packed_5", 1, {entt, arrays}, 16, 100},
      // An odd number of swaps in all, or the checksum would be that of the start.
      {"simple_iter", 1, {entt, arrays}, 15, 99, Unit::ns, 3},
      {"frag_iter", 1, {entt, arrays}, 8, 100},
      {"entity_cycle", 1, {entt, arrays}, 4, 40, Unit::us},
      {"add_remove_1k", 1, {entt, arrays}, 4, 40, Unit::us},
      {"sweep 4 B", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 20 B", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 64 B", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 256 B", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 1%", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 10%", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 50%", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep 99%", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"sweep reference", all, {{"masked arrays", 1 / 1.5}}, 1, 10},
      {"many archetypes", 10'000, {{"a tenth", 0.5}}, 1, 3, Unit::ns, 2},
      {"many queries", 500, {{"a tenth", 0.5}}, 1, 3, Unit::ns, 2},
      {"growing, 99.9%", 1, {entt}, 1, 3, Unit::us, 1},
      {"growing, worst", 1, {entt}, 1, 3, Unit::us, 1},
      {"aged frame", 1, {{"young", 1 / 1.1}}, 1, 60, Unit::us, 5, true},
      {"aged memory", all, {{"young", 1 / 1.01}}, 1, 1, Unit::bytes, 1, true},
      {"large compile", 1, {{"EnTT", 0, Build::baseline}}, 1, 1, Unit::ms, 1, true},
      {"large object", 1, {{"EnTT", 0, Build::baseline}}, 1, 1, Unit::bytes, 1, true},
      {"memory", all, {{"arrays", 92.6 / 112}, entt}, 1, 1, Unit::bytes, 1},
      {"compile", 1, {{"EnTT", 2.5, Build::baseline}}, 1, 3, Unit::ms, 1},
  };
  return list;
}

} // namespace bench
