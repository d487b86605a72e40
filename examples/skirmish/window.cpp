#include "window.hpp"

#include <imgui.h>

#include <algorithm>
#include <cmath>

namespace skirmish {
namespace {

constexpr float click_reach = 12; // Pixels.

Vec2 pixel_at(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

} // namespace

Window::Window(Battle& battle)
    : inspector(battle.world(), {.pipelines = {&battle.pipeline()}}), battle_(battle) {
  camera =
      Camera::fitting(battle.world().resource<Field>().size, display_.size().x, display_.size().y);
}

void Window::select_at(Vec2 pixel) {
  muster::Entity nearest;
  float best = click_reach * click_reach;
  battle_.world().query<const Position, muster::With<Soldier>>().each(
      [&](muster::Entity unit, const Position& place) {
        if (const float distance = (camera.to_pixels(place) - pixel).length_squared();
            distance < best) {
          best = distance;
          nearest = unit;
        }
      });
  inspector.select(nearest);
}

void Window::take(const SDL_Event& event) {
  const bool on_field = !ImGui::GetIO().WantCaptureMouse;
  if (event.type == SDL_QUIT) {
    closed_ = true;
  } else if (event.type == SDL_MOUSEBUTTONDOWN && on_field) {
    pointer_ = pixel_at(event.button.x, event.button.y);
    dragged_ = 0;
  } else if (event.type == SDL_MOUSEBUTTONUP) {
    if (std::exchange(dragged_, std::nullopt).value_or(click_reach) < click_reach / 3) {
      select_at(pointer_);
    }
  } else if (event.type == SDL_MOUSEMOTION) {
    const Vec2 before = std::exchange(pointer_, pixel_at(event.motion.x, event.motion.y));
    if (dragged_) {
      *dragged_ += (pointer_ - before).length();
      camera.corner = camera.to_field(before - pointer_);
    }
  } else if (event.type == SDL_MOUSEWHEEL && on_field) {
    const Vec2 held = camera.to_field(pointer_);
    camera.scale =
        std::clamp(camera.scale * std::pow(1.25F, static_cast<float>(event.wheel.y)), 0.02F, 64.0F);
    camera.corner = held - (pointer_ * (1 / camera.scale));
  }
}

// An edit can take away what a system needs. Then the user gets to mend it, or to rewind.
void Window::tick() {
  try {
    battle_.tick();
    ++ticks_run;
    trouble_.clear();
  } catch (const muster::Error& error) {
    trouble_ = error.what();
    inspector.pause(true);
  }
}

void Window::draw_overlay() {
  ImDrawList& overlay = *ImGui::GetBackgroundDrawList();
  if (const auto* place = battle_.world().try_get<Position>(inspector.selected())) {
    const Vec2 pixel = camera.to_pixels(*place);
    overlay.AddCircle({pixel.x, pixel.y}, click_reach + (camera.scale / 2),
                      IM_COL32(120, 255, 120, 255), 0, 3);
  }
  const std::string line =
      trouble_.empty() ? "Drag to pan. Turn the wheel to zoom. Click to select." : trouble_;
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const ImVec2 extent = ImGui::CalcTextSize(line.c_str());
  const ImVec2 corner{screen.x - extent.x - 8, screen.y - extent.y - 6};
  overlay.AddRectFilled({corner.x - 8, corner.y - 6}, screen, IM_COL32(0, 0, 0, 220));
  overlay.AddText(corner, IM_COL32_WHITE, line.c_str());
}

bool Window::frame() {
  for (SDL_Event event; Display::next_event(event);) {
    take(event);
  }
  if (inspector.next_tick()) {
    tick();
  }
  Display::begin_frame();
  inspector.draw();
  draw_overlay();
  const SDL_Point size = display_.size();
  picture_.draw(battle_.world(), camera, size.x, size.y);
  display_.end_frame(picture_, size);
  return !closed_;
}

} // namespace skirmish
