#pragma once

#include <muster/muster.hpp>

#include <string>
#include <vector>

struct Health {
  int points = 0;
};
struct Asleep {};
struct Shout {
  std::string words;
};
struct Diary {
  std::vector<std::string> lines;
};

extern "C" {
[[gnu::visibility("default")]] void attach(muster::World& world, muster::Pipeline& pipeline);
[[gnu::visibility("default")]] void populate(muster::World& world, muster::Entity patron);
[[gnu::visibility("default")]] void describe(muster::World& world, muster::Entity entity,
                                             std::string& text);
[[gnu::visibility("default")]] void set_undeclared(muster::World& world, muster::Entity entity,
                                                   bool on);
[[gnu::visibility("default")]] void detach(muster::World& world);
}
