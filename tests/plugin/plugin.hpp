#pragma once

#include <muster/muster.hpp>

#include <string>

struct Shared {
  std::string text;
};
struct FromPlugin {
  int value;
};

[[gnu::visibility("default")]] std::string plugin_reads(const muster::World& world,
                                                        muster::Entity entity);
[[gnu::visibility("default")]] void plugin_edits(muster::World& world);
[[gnu::visibility("default")]] void plugin_adds_its_mismatch(muster::World& world);
[[gnu::visibility("default")]] void plugin_detaches(muster::World& world);
