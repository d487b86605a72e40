#pragma once

#include <muster/muster.hpp>

#include <string>

namespace skirmish {

/// The battlefield from above, as the bytes of a PNG file.
std::string draw_png(muster::World& world);

} // namespace skirmish
