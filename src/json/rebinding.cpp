#include "json/rebinding.hpp"

#include <muster/world/world.hpp>

#include <map>

namespace muster::detail {

namespace {

/// An entity's parent, and the hash of its name.
using PathStep = std::pair<Entity, std::uint64_t>;

PathStep path_step_of(const Host& host, Entity entity) {
  return {host.core.owner->target<ChildOf>(entity), hash_text(host.names->text_of(entity))};
}

std::map<PathStep, Entity> list_named(const Host& host) {
  std::map<PathStep, Entity> named;
  if (!host.names) {
    return named;
  }
  host.names->for_each_named([&](Entity entity, const EntityName& /*name*/) {
    Entity& lowest = named.try_emplace(path_step_of(host, entity), entity).first->second;
    lowest = std::min(lowest, entity);
  });
  return named;
}

} // namespace

void find_handles_again(const Host& host, const Outline& outline, bool was_fresh,
                        std::span<Entity> handles) {
  const std::map<PathStep, Entity> named = list_named(host);
  std::vector<std::size_t> not_found;
  bool is_other_order = false;
  bool any_in_place = false;
  bool any_stranger = false; // A handle now has a path that the scene does not give it.
  for (std::size_t at = 0; at < outline.size(); ++at) {
    const OutlineEntry& entry = outline[at];
    const bool is_root = entry.parent == OutlineEntry::none;
    const PathStep step{is_root ? Entity{} : handles[entry.parent], entry.name};
    const bool is_alive = host.core.owner->alive(entry.handle);
    if (const auto found = named.find(step); found == named.end() || !(is_root || step.first)) {
      not_found.push_back(at);
      any_stranger = any_stranger || (is_alive && !host.core.owner->name(entry.handle).empty());
    } else if (!is_alive || path_step_of(host, entry.handle) != step) {
      is_other_order = is_other_order || is_alive;
      handles[at] = found->second;
    } else {
      any_in_place = true;
    }
  }
  // The save is taken to be of another level if at least two of these hold: no entity is in its
  // place, the load was `fresh`, and an entity of another name has one of the scene's handles.
  is_other_order =
      is_other_order || (any_in_place ? was_fresh && any_stranger : was_fresh || any_stranger);
  if (!is_other_order) {
    return; // The rest were renamed, moved or destroyed in play, and their handles hold.
  }
  for (const std::size_t at : not_found) {
    if (outline[at].name == hash_text("")) {
      fail(Errc::bad_data, {"reload_json_file"},
           "the loaded save gives the scene's entities other handles, and those without a name "
           "cannot be found again; start the level anew, and give them names");
    }
    handles[at] = {};
  }
}

} // namespace muster::detail
