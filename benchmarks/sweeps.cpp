#include "scene.hpp"

#include <muster/muster.hpp>

// One loop at other component sizes, densities and kinds of capture, beside the same on arrays.

namespace bench {
namespace {

template <std::size_t Floats, int Kind> struct Block {
  std::array<float, Floats> cells{};
};

template <std::size_t Floats> struct Sweep {
  using Place = Block<Floats, 0>;
  using Speed = Block<Floats, 1>;

  static bool is_frozen(std::size_t row, unsigned percent) { return mix(row + 1) % 100 >= percent; }
  static Speed speed_of(std::size_t row) { return {{static_cast<float>(row % 5)}}; }
  static void advance(Place& place, const Speed& speed, float step) {
    for (std::size_t at = 0; at < Floats; ++at) {
      place.cells[at] += speed.cells[at] * step;
    }
  }

  template <bool ByReference> class InWorld final : public Trial {
  public:
    explicit InWorld(unsigned percent) {
      const auto made = world_.spawn_many(
          standard_count, [](std::size_t row) { return std::tuple{Place{}, speed_of(row)}; });
      for (std::size_t row = 0; row < made.size(); ++row) {
        is_frozen(row, percent) ? world_.add<Frozen>(made[row]) : void();
      }
    }
    void run() override {
      if constexpr (ByReference) {
        movers_.each([&](Place& place, const Speed& speed) { advance(place, speed, step_); });
      } else {
        movers_.each(
            [step = step_](Place& place, const Speed& speed) { advance(place, speed, step); });
      }
    }
    std::uint64_t checksum() override {
      return world_.query<const Place>().par_reduce(
          std::uint64_t{0}, [](const Place& place) { return bits_of(place.cells[0]); });
    }

  private:
    float step_ = step_source;
    muster::World world_;
    muster::Query<Place, const Speed, muster::Without<Frozen>> movers_ =
        world_.query<Place, const Speed, muster::Without<Frozen>>();
  };

  /// Full words go through a plain loop, and the rest bit by bit.
  class InArrays final : public Trial {
  public:
    explicit InArrays(unsigned percent) {
      for (std::size_t row = 0; row < standard_count; ++row) {
        speeds_.push_back(speed_of(row));
        words_[row / 64] |= std::uint64_t{!is_frozen(row, percent)} << (row % 64);
      }
    }
    void run() override {
      const float step = step_source;
      for (std::size_t word = 0; word < words_.size(); ++word) {
        Place* places = &places_[word * 64];
        const Speed* speeds = &speeds_[word * 64];
        const bool full = words_[word] == UINT64_MAX;
        for (std::size_t row = 0; full && row < 64; ++row) {
          advance(places[row], speeds[row], step);
        }
        for (std::uint64_t bits = full ? 0 : words_[word]; bits != 0; bits &= bits - 1) {
          advance(places[std::countr_zero(bits)], speeds[std::countr_zero(bits)], step);
        }
      }
    }
    std::uint64_t checksum() override {
      return std::transform_reduce(
          places_.begin(), places_.end(), std::uint64_t{0}, std::plus(),
          [](const Place& place) { return std::uint64_t{bits_of(place.cells[0])}; });
    }

  private:
    std::vector<Place> places_{standard_count};
    std::vector<Speed> speeds_;
    std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>((standard_count + 63) / 64);
  };

  template <bool ByReference = false>
  static void add(Contenders& list, const std::string& name, unsigned percent) {
    list.add<InWorld<ByReference>>("sweep " + name,
                                   percent < 100 ? "Muster bitmap" : "Muster table", percent);
    list.add<InArrays>("sweep " + name, "masked arrays", percent);
  }
};

} // namespace

void add_sweeps(Contenders& list) {
  Sweep<1>::add(list, "4 B", 100);
  Sweep<5>::add(list, "20 B", 100);
  Sweep<16>::add(list, "64 B", 100);
  Sweep<64>::add(list, "256 B", 100);
  for (const unsigned percent : {1U, 10U, 50U, 99U}) {
    Sweep<3>::add(list, std::to_string(percent) + "%", percent);
  }
  Sweep<3>::add<true>(list, "reference", 100);
}

} // namespace bench
