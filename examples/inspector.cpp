// The calls that add the inspector to a game's frame. It has no window: Skirmish shows one.

#include <muster/inspector.hpp>

#include <imgui.h>

#include <iostream>

using namespace muster;

struct Ship {
  std::string name;
  float fuel;
};

int main() {
  ImGui::CreateContext(); // A game has done this, and set up its back end.
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().DisplaySize = {1280, 720};
  ImGui::GetIO().Fonts->Build();

  World world;
  world.declare<Ship>();
  Pipeline update{world, {.profile = true}};
  update.add("burn", [](Query<Ship> ships) { ships.each([](Ship& ship) { ship.fuel -= 1; }); });

  Inspector inspector{world, {.pipelines = {&update}}};
  inspector.select(world.spawn(Ship{"Kestrel", 100}));
  for (int frame = 0; frame < 5; ++frame) {
    if (inspector.next_tick()) {
      update.run(1.0F / 60);
    }
    ImGui::NewFrame();
    inspector.draw();
    ImGui::Render();
  }
  const int corners = ImGui::GetDrawData()->TotalVtxCount;
  std::cout << corners << " vertices for the back end to draw\n";
  ImGui::DestroyContext();
  return corners > 0 ? 0 : 1;
}
