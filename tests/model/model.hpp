#pragma once

#include <muster/muster.hpp>

#include <map>
#include <optional>
#include <set>

// What a world should hold, in plain maps.

namespace test {

struct ModelValue {
  int value = 0;
  bool enabled = true;

  friend bool operator==(const ModelValue&, const ModelValue&) = default;
};

struct ModelEntity {
  std::map<int, ModelValue> values; ///< By type number.
  bool enabled = true;

  [[nodiscard]] bool has(int type) const { return values.contains(type); }
  [[nodiscard]] bool offers(int type) const { return has(type) && values.at(type).enabled; }

  friend bool operator==(const ModelEntity&, const ModelEntity&) = default;
};

struct Model {
  /// Null if dead.
  ModelEntity* find(muster::Entity entity) {
    const auto found = entities.find(entity);
    return found != entities.end() ? &found->second : nullptr;
  }

  std::map<muster::Entity, ModelEntity> entities;
  std::set<muster::Entity> doomed;
};

} // namespace test
