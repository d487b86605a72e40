#pragma once

#include "components.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace skirmish {

struct Camera {
  /// Shows the whole field.
  static Camera fitting(Vec2 field_size, int width, int height);

  [[nodiscard]] Vec2 to_pixels(Vec2 place) const { return (place - corner) * scale; }
  [[nodiscard]] Vec2 to_field(Vec2 pixel) const { return corner + (pixel * (1 / scale)); }

  Vec2 corner;     ///< The place at the top left.
  float scale = 1; ///< Pixels to a metre.
};

/// The battlefield from above.
class Picture {
public:
  using Colour = std::array<std::uint8_t, 3>;

  void draw(muster::World& world, const Camera& camera, int width, int height);
  [[nodiscard]] const std::vector<Colour>& pixels() const { return pixels_; }
  /// The bytes of a file.
  [[nodiscard]] std::string png() const;

private:
  void paint(const Camera& camera, Vec2 place, Colour colour);

  int width_ = 0;
  int height_ = 0;
  std::vector<Colour> pixels_;
};

/// Of the whole field.
std::string draw_png(muster::World& world);

} // namespace skirmish
