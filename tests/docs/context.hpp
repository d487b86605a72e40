#pragma once

// What the fragments of the manual take for granted. tools/docs.py puts them after this.

#include <muster/enet.hpp>
#include <muster/gpu.hpp>
#include <muster/index.hpp>
#include <muster/inspector.hpp>
#include <muster/joins.hpp>
#include <muster/json.hpp>
#include <muster/kernels.hpp>
#include <muster/muster.h>
#include <muster/random.hpp>
#include <muster/redefine.hpp>
#include <muster/reload.hpp>
#include <muster/remote.hpp>
#include <muster/shard.hpp>
#include <muster/states.hpp>
#include <muster/timers.hpp>

#include <glm/vec3.hpp>
#include <imgui.h>

#include <functional>
#include <iostream>

// The pages state results with assert, and those must be checked in release builds too.
#undef NDEBUG
#include <cassert>

using namespace muster;

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};
struct Health {
  int points;
};
struct Frozen {};
struct Hit {
  Entity victim;
};
struct Owes;

template <class Link = Owes>
void run(const char* place, const std::function<void(World&, Entity, Entity)>& fragment) {
  std::cout << place << '\n' << std::flush;
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().DisplaySize = {800, 600};
  ImGui::GetIO().Fonts->Build();
  World world;
  world.declare<Position, Velocity, Health, Link>();
  const Entity hero = world.spawn(Position{}, Velocity{1, 0}, Health{10});
  fragment(world, hero, world.spawn(Position{}, Health{5}));
  ImGui::DestroyContext();
}
