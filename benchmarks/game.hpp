#pragma once

#include "scene.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// The part of `game` that is the same for every library: its features, the entities that each
// system picks, and the totals that the systems keep.

namespace bench {

enum class Feature : std::uint8_t { none, hooks, links, change_tracking, events, commands };

struct GameVariant {
  const char* workload;
  Feature left_out;
};

inline constexpr std::array<GameVariant, 6> game_variants{{
    {"game", Feature::none},
    {"game, no hooks", Feature::hooks},
    {"game, no links", Feature::links},
    {"game, no change tracking", Feature::change_tracking},
    {"game, no events", Feature::events},
    {"game, no commands", Feature::commands},
}};

/// An order to replace a unit with a new one in the given squad, and the event that reports it.
struct Reinforcement {
  std::uint32_t unit;
  std::uint32_t squad;
};

/// Units and squads go by their numbers, and each library keeps the handle for each number.
class GameTrial : public Trial {
public:
  explicit GameTrial(Feature left_out) : left_out_(left_out) {}

  void prepare() final {
    for (std::vector<std::uint32_t>* picks : {&burns, &freezes, &strikes, &reads}) {
      for (std::size_t drawn = 0; drawn < picks->size(); ++drawn) {
        (*picks)[drawn] = draw(drawn);
      }
    }
    for (std::size_t drawn = 0; drawn < reinforcements.size(); ++drawn) {
      reinforcements[drawn] = {draw(drawn), random_.below(squad_count())};
    }
  }

  std::uint64_t checksum() final {
    std::uint64_t sum = 0;
    for (const std::uint64_t total :
         {ignited_, extinguished_, read_sum, displayed, tallied_, entity_count()}) {
      sum = mix(sum + total + 1);
    }
    for (std::size_t unit = 0; unit < standard_count; ++unit) {
      sum = mix(sum + hash_unit(unit));
    }
    for (std::size_t squad = 0; squad < squad_count(); ++squad) {
      sum = mix(sum + hash_children(squad));
    }
    return sum;
  }

protected:
  static constexpr std::size_t first_squad_size = 20;
  static std::size_t squad_count() { return standard_count / first_squad_size; }

  static std::uint64_t hash_values(const Position& position, const Health& health,
                                   const Burning* fire, bool frozen) {
    return mix(hash(position) + hash(health) + (fire != nullptr ? hash(*fire) : 0) +
               (frozen ? 1 : 0));
  }
  virtual std::uint64_t hash_unit(std::size_t unit) = 0;
  /// Returns the sum of the hashes of the squad's children.
  virtual std::uint64_t hash_children(std::size_t squad) = 0;
  virtual std::uint64_t entity_count() = 0;

  [[nodiscard]] bool uses(Feature feature) const { return feature != left_out_; }
  void age() {
    for (int tick = 0; tick < frames_before_timing; ++tick) {
      prepare();
      run();
    }
  }

  void count_ignited() { ++ignited_; }
  void count_extinguished() { ++extinguished_; }
  void tally(std::span<const Reinforcement> events) {
    std::uint64_t sum = 0;
    for (const Reinforcement& event : events) {
      sum += event.unit ^ event.squad;
    }
    tallied_ += sum;
  }

  std::vector<std::uint32_t> burns = std::vector<std::uint32_t>(percent(2));
  std::vector<std::uint32_t> freezes = std::vector<std::uint32_t>(percent(2));
  std::vector<std::uint32_t> strikes = std::vector<std::uint32_t>(percent(3));
  std::vector<std::uint32_t> reads = std::vector<std::uint32_t>(percent(5));
  std::vector<Reinforcement> reinforcements = std::vector<Reinforcement>(percent(1));
  std::uint64_t read_sum = 0;
  std::uint64_t displayed = 0;

private:
  static std::size_t percent(std::size_t share) { return standard_count * share / 100; }

  /// Returns a unit that is not among the `drawn` before it. A list names no unit twice, because
  /// a second pick would see the first one's edit only where edits are made at once.
  std::uint32_t draw(std::size_t drawn) {
    std::swap(deck_[drawn], deck_[drawn + random_.below(deck_.size() - drawn)]);
    return deck_[drawn];
  }

  Feature left_out_;
  std::vector<std::uint32_t> deck_ = shuffled(standard_count, standard_count);
  Random random_{13};
  std::uint64_t ignited_ = 0;
  std::uint64_t extinguished_ = 0;
  std::uint64_t tallied_ = 0;
};

} // namespace bench
