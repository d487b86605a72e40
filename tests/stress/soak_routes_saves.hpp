#pragma once

// The steps that save, load, unload and roll back the small world.

#include "soak_routes_regions.hpp"
#include "soak_routes_restore.hpp"
#include "soak_routes_traps.hpp"

#include <memory>

namespace routes {

class Saves {
public:
  Saves(State& state, Traps& traps)
      : state_(state), world_(state.world), model_(state.model), traps_(traps) {}

  void remember() {
    Moment& moment = ring_.at(state_.below(ring_.size()));
    const unsigned way = state_.below(8);
    moment.json = way == 0 ? save_json(world_) : "";
    moment.bytes = way > 0 && way < 4 ? save(world_) : std::vector<std::byte>();
    way >= 4 ? checkpoint(world_, moment.checkpoint) : void();
    moment.saved = model_;
    moment.shelf = shelf_;
    moment.sum = checksum(world_);
  }

  void go_back() {
    Moment& moment = ring_.at(state_.below(ring_.size()));
    if (!moment.saved) {
      return;
    }
    const bool loads = !moment.json.empty() || !moment.bytes.empty();
    Restore(model_, *moment.saved, loads).run();
    shelf_ = moment.shelf;
    traps_.replacing_world = true;
    loads ? void(load_either(moment.bytes, moment.json, {})) : rollback(world_, moment.checkpoint);
    traps_.replacing_world = false;
    require(traps_.catch_up() || checksum(world_) == moment.sum);
  }

  /// Saves one region or two, and then unloads them. Hooks edit only in the first case, as they
  /// could otherwise destroy a member of the second region after it was saved.
  void unload_regions() {
    Entities rest = model_.living();
    if (shelf_.unloaded.size() > 2 || rest.empty()) {
      return;
    }
    std::vector<SharedRegion> regions{save_some(rest)};
    if (!rest.empty() && state_.below(3) == 0) {
      regions.push_back(save_some(rest));
    }
    traps_.armed = regions.size() == 1;
    for (const SharedRegion& region : regions) {
      for (const Entity entity : region->members) {
        unload_from(model_, entity);
      }
      unload(world_, region->members);
      shelf_.unloaded.push_back(region);
    }
    traps_.armed = true;
  }

  void load_or_release_region() {
    if (shelf_.unloaded.empty()) {
      return;
    }
    const SharedRegion region = state_.one_of(shelf_.unloaded);
    if (state_.below(8) == 0) {
      for (const Entity entity : region->members) {
        model_.forget(entity);
      }
      model_.null_dead_refs();
      release_ids(world_, region->members);
    } else if (!load_in_place(*region)) {
      return;
    }
    std::erase(shelf_.unloaded, region);
  }

  /// Makes a partial save, or loads the last one over its entities or as copies.
  void use_backup() {
    Entities living = model_.living();
    const unsigned choice = state_.below(4);
    if (!shelf_.backup || choice == 0) {
      shelf_.backup = living.empty() ? nullptr : save_some(living);
      return;
    }
    const Region& region = *shelf_.backup;
    if (choice > 1 &&
        std::ranges::all_of(region.members, [&](Entity entity) { return model_.alive(entity); })) {
      load_in_place(region);
    } else if (living.size() < 20) {
      add_copies(model_, region, load_either(region.bytes, region.json, {.as_new = true}));
    }
  }

private:
  using SharedRegion = std::shared_ptr<const Region>;

  /// The partial saves go back in time with the world, so none comes from an abandoned future.
  struct Shelf {
    std::vector<SharedRegion> unloaded;
    SharedRegion backup;
  };

  struct Moment {
    Checkpoint checkpoint;
    std::vector<std::byte> bytes;
    std::string json;
    std::optional<Contents> saved;
    Shelf shelf;
    std::uint64_t sum = 0;
  };

  /// Takes the region's members out of `candidates`.
  SharedRegion save_some(Entities& candidates) {
    const auto region = std::make_shared<Region>();
    for (unsigned left = 1 + state_.below(4); left > 0 && !candidates.empty(); --left) {
      std::erase(candidates, region->members.emplace_back(state_.one_of(candidates)));
    }
    region->saved = model_;
    if (state_.below(8) == 0) {
      region->json = save_json(world_, region->members);
    } else {
      region->bytes = save(world_, region->members);
    }
    return region;
  }

  EntityMap load_either(const std::vector<std::byte>& bytes, const std::string& json,
                        const LoadOptions& options) {
    return json.empty() ? *load(world_, bytes, options)
                        : EntityMap(*load_json(world_, json, options));
  }

  bool load_in_place(const Region& region) {
    RegionLoad expected(model_, region);
    if (!expected.is_specified()) {
      return false;
    }
    expected.run();
    traps_.being_loaded = region.members;
    load_either(region.bytes, region.json, {});
    traps_.being_loaded.clear();
    return true;
  }

  State& state_;
  World& world_;
  Model& model_;
  Traps& traps_;
  Shelf shelf_;
  std::array<Moment, 3> ring_;
};

} // namespace routes
