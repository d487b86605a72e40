#pragma once

#include "resources.hpp"

#include <muster/muster.hpp>

#include <cstddef>
#include <cstdint>

namespace skirmish {

struct Settings {
  std::size_t units = 200'000;
  std::uint64_t seed = 1;
  unsigned threads = 0; ///< 0 means every core.
};

/// Two armies on a field, and the systems that make them fight.
class Battle {
public:
  explicit Battle(const Settings& settings);

  void tick();

  /// Of every unit and shot, handles included. Equal settings and ticks give equal checksums, on
  /// any number of threads.
  [[nodiscard]] std::uint64_t checksum();

  [[nodiscard]] muster::World& world() { return world_; }
  [[nodiscard]] const muster::Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] const Tally& tally() const { return world_.resource<Tally>(); }

private:
  muster::World world_;
  muster::Pipeline pipeline_;
};

} // namespace skirmish
