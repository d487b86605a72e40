#include "picture.hpp"

#include "systems.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

namespace skirmish {
namespace {

using Colour = std::array<std::uint8_t, 3>;

constexpr int width = 1280;
constexpr int height = 800;
constexpr Colour ground{20, 26, 24};
constexpr std::array<Colour, army_count> uniforms{{{222, 64, 72}, {66, 122, 240}}};
constexpr Colour flame{255, 190, 40};
constexpr Colour ice{170, 255, 240};
constexpr Colour shot{255, 255, 255};

class Canvas {
public:
  explicit Canvas(const Field& field)
      : scale_(width / field.size.x), dot_(std::clamp(static_cast<int>(scale_), 1, 8)) {}

  void paint(Vec2 place, Colour colour) {
    const int left = static_cast<int>(place.x * scale_);
    const int top = static_cast<int>(place.y * scale_);
    for (int y = std::max(top, 0); y < std::min(top + dot_, height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + dot_, width); ++x) {
        const int pixel = (y * width) + x;
        pixels_[static_cast<std::size_t>(pixel)] = colour;
      }
    }
  }

  [[nodiscard]] std::string png() const {
    std::string bytes;
    const auto append = [](void* out, void* data, int size) {
      static_cast<std::string*>(out)->append(static_cast<char*>(data),
                                             static_cast<std::size_t>(size));
    };
    if (stbi_write_png_to_func(append, &bytes, width, height, 3, pixels_.data(), 0) == 0) {
      throw std::runtime_error("out of memory for the picture");
    }
    return bytes;
  }

private:
  float scale_;
  int dot_;
  std::vector<Colour> pixels_{std::size_t{width} * height, ground};
};

template <class Marker> void paint_all(muster::World& world, Canvas& canvas, Colour colour) {
  world.query<const Position, With<Marker>>().each(
      [&](const Position& place) { canvas.paint(place, colour); });
}

} // namespace

std::string draw_png(muster::World& world) {
  Canvas canvas(world.resource<Field>());
  world.query<const Position, const Soldier>().each(
      [&](const Position& place, const Soldier& soldier) {
        canvas.paint(place, uniforms[soldier.army]);
      });
  paint_all<Shot>(world, canvas, shot);
  paint_all<Burning>(world, canvas, flame);
  paint_all<Frozen>(world, canvas, ice);
  return canvas.png();
}

} // namespace skirmish
