#pragma once

// A component of every sort. Each stands for one int, so that a model can hold them all alike.

#include <muster/muster.hpp>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <string>

namespace soak {

using namespace muster;

struct Plain {
  int value = 0;
};
struct Flag {
  static constexpr Traits traits{.storage = Storage::bitmap};
  int value = 0;
};
struct Text {
  static constexpr Traits traits{.storage = Storage::sparse};
  std::string value = "0";
};
struct Split {
  static constexpr Traits traits{.layout = Layout::fields};
  std::int16_t low = 0;
  int high = 0;
};
struct Kept {
  static constexpr Traits traits{.retained = true};
  std::vector<int> value{0};
};
struct Aim {
  int value = 0;
  Ref target{};
};
struct Name {
  Interned value;
};
struct Spot {
  float x = 0;
  float y = 0;
};
struct Idle {};
struct Busy {
  static constexpr Traits traits{.storage = Storage::table};
};
struct Scratch {
  static constexpr Traits traits{.transient = true};
  int value = 0;
};

struct Likes {
  static constexpr LinkTraits link{.many = true};
  int value = 0;
};
struct Wed {
  static constexpr LinkTraits link{.symmetric = true};
};
struct Score {
  int value = 0;
};
struct Signal {
  int value = 0;
};

/// `mana` is defined at run time. Idle and Busy exclude each other. Aim requires Name and Flag.
enum Sort : std::uint8_t {
  plain,
  flag,
  text,
  split,
  kept,
  aim,
  name,
  spot,
  idle,
  busy,
  scratch,
  mana,
  prefab,
  sorts
};

/// Calls `f.operator()<T>()` for a sort before `mana`.
template <class F> auto with_type(Sort sort, F f) {
  switch (sort) {
  case plain:
    return f.template operator()<Plain>();
  case flag:
    return f.template operator()<Flag>();
  case text:
    return f.template operator()<Text>();
  case split:
    return f.template operator()<Split>();
  case kept:
    return f.template operator()<Kept>();
  case aim:
    return f.template operator()<Aim>();
  case name:
    return f.template operator()<Name>();
  case spot:
    return f.template operator()<Spot>();
  case idle:
    return f.template operator()<Idle>();
  case busy:
    return f.template operator()<Busy>();
  default:
    return f.template operator()<Scratch>();
  }
}

template <class T> T make(const World& world, int value, Entity target) {
  if constexpr (std::same_as<T, Text>) {
    return {std::to_string(value) + std::string(static_cast<std::size_t>(value % 30), ' ')};
  } else if constexpr (std::same_as<T, Split>) {
    return {static_cast<std::int16_t>(value % 100), value / 100};
  } else if constexpr (std::same_as<T, Kept>) {
    return {{value}};
  } else if constexpr (std::same_as<T, Aim>) {
    return {value, target};
  } else if constexpr (std::same_as<T, Name>) {
    return {world.strings().intern(std::to_string(value))};
  } else if constexpr (std::same_as<T, Spot>) {
    const auto [row, column] = std::div(value, 32);
    return {static_cast<float>(column), static_cast<float>(row)};
  } else if constexpr (std::is_empty_v<T>) {
    return {};
  } else {
    return {value};
  }
}

template <class T> int read(const World& world, const T& component) {
  if constexpr (std::same_as<T, Text>) {
    return std::stoi(component.value);
  } else if constexpr (std::same_as<T, Split>) {
    return component.low + (100 * component.high);
  } else if constexpr (std::same_as<T, Kept>) {
    return component.value.at(0);
  } else if constexpr (std::same_as<T, Name>) {
    return std::stoi("0" + std::string(world.strings().text(component.value)));
  } else if constexpr (std::same_as<T, Spot>) {
    return static_cast<int>(component.x + (32 * component.y));
  } else if constexpr (std::is_empty_v<T>) {
    return 0;
  } else {
    return component.value;
  }
}

} // namespace soak
