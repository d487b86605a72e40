#include "picture.hpp"

#include "systems.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

#include <algorithm>
#include <stdexcept>

namespace skirmish {
namespace {

using Colour = Picture::Colour;

constexpr Colour ground{20, 26, 24};
constexpr std::array<Colour, army_count> uniforms{{{222, 64, 72}, {66, 122, 240}}};
constexpr Colour flame{255, 190, 40};
constexpr Colour ice{170, 255, 240};
constexpr Colour shot{255, 255, 255};

} // namespace

Camera Camera::fitting(Vec2 field_size, int width, int height) {
  const Vec2 screen{static_cast<float>(width), static_cast<float>(height)};
  const float scale = std::min(screen.x / field_size.x, screen.y / field_size.y);
  return {(field_size - (screen * (1 / scale))) * 0.5F, scale};
}

void Picture::paint(const Camera& camera, Vec2 place, Colour colour) {
  const float dot = std::clamp(camera.scale * 0.8F, 1.0F, 24.0F);
  const Vec2 corner = camera.to_pixels(place) - Vec2{dot / 2, dot / 2};
  if (!(corner.x > -dot && corner.y > -dot && corner.x < static_cast<float>(width_) &&
        corner.y < static_cast<float>(height_))) {
    return;
  }
  const int left = static_cast<int>(corner.x);
  const int top = static_cast<int>(corner.y);
  for (int y = std::max(top, 0); y < std::min(top + static_cast<int>(dot), height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + static_cast<int>(dot), width_); ++x) {
      const int pixel = (y * width_) + x;
      pixels_[static_cast<std::size_t>(pixel)] = colour;
    }
  }
}

void Picture::draw(muster::World& world, const Camera& camera, int width, int height) {
  width_ = width;
  height_ = height;
  pixels_.assign(static_cast<std::size_t>(width) * static_cast<std::size_t>(height), ground);
  world.query<const Position, const Soldier>().each(
      [&](const Position& place, const Soldier& soldier) {
        paint(camera, place, uniforms[soldier.side()]);
      });
  const auto paint_all = [&](auto marked, Colour colour) {
    marked.each([&](const Position& place) { paint(camera, place, colour); });
  };
  paint_all(world.query<const Position, With<Shot>>(), shot);
  paint_all(world.query<const Position, With<Burning>>(), flame);
  paint_all(world.query<const Position, With<Frozen>>(), ice);
}

std::string Picture::png() const {
  std::string bytes;
  const auto append = [](void* out, void* data, int size) {
    static_cast<std::string*>(out)->append(static_cast<char*>(data),
                                           static_cast<std::size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, width_, height_, 3, pixels_.data(), 0) == 0) {
    throw std::runtime_error("out of memory for the picture");
  }
  return bytes;
}

std::string draw_png(muster::World& world) {
  constexpr int width = 1280;
  constexpr int height = 800;
  Picture picture;
  picture.draw(world, Camera::fitting(world.resource<Field>().size, width, height), width, height);
  return picture.png();
}

} // namespace skirmish
