#pragma once

#include <muster/edits/entitlements.hpp>
#include <muster/query/terms.hpp>
#include <muster/world/entity_range.hpp>

namespace muster {

namespace detail {

struct Handles;

// `type` is the tag of a link type. Each has the error `disposed`.

Entity link_target(WorldCore& core, const ComponentInfo& type, Entity from);
EntityRange link_targets(WorldCore& core, const ComponentInfo& type, Entity from);
EntityRange link_sources(WorldCore& core, const ComponentInfo& type, Entity to);
bool has_link(const WorldCore& core, const ComponentInfo& type, Entity from, Entity to);
/// Errors: dead_entity, missing_component.
void* link_value(WorldCore& core, const ComponentInfo& type, Entity from, Entity to, bool writes);
EntityRange ancestors_of(WorldCore& core, Entity entity);
EntityRange descendants_of(WorldCore& core, Entity entity);

template <class R>
inline constexpr const ComponentInfo& link_tag = component_info<Linked<std::remove_const_t<R>>>;

} // namespace detail

/// A system's view of the links of one type, with World's calls for them. `LinksOf<const R>` only
/// reads their values. Links are made and broken through commands.
template <detail::MaybeConst R>
  requires detail::LinkType<std::remove_const_t<R>>
class LinksOf {
public:
  [[nodiscard]] Entity target(Entity from) const {
    return detail::link_target(*core_, detail::link_tag<R>, from);
  }
  [[nodiscard]] detail::EntityRange targets(Entity from) const {
    return detail::link_targets(*core_, detail::link_tag<R>, from);
  }
  [[nodiscard]] detail::EntityRange sources(Entity to) const {
    return detail::link_sources(*core_, detail::link_tag<R>, to);
  }
  [[nodiscard]] bool has(Entity from, Entity to) const {
    return detail::has_link(*core_, detail::link_tag<R>, from, to);
  }
  [[nodiscard]] const R& get(Entity from, Entity to) const {
    return *static_cast<R*>(detail::link_value(*core_, detail::link_tag<R>, from, to, false));
  }
  [[nodiscard]] R& get_mut(Entity from, Entity to) const
    requires(!std::is_const_v<R>)
  {
    return *static_cast<R*>(detail::link_value(*core_, detail::link_tag<R>, from, to, true));
  }

  [[nodiscard]] detail::EntityRange ancestors(Entity entity) const
    requires std::same_as<const R, const ChildOf>
  {
    return detail::ancestors_of(*core_, entity);
  }
  [[nodiscard]] detail::EntityRange descendants(Entity entity) const
    requires std::same_as<const R, const ChildOf>
  {
    return detail::descendants_of(*core_, entity);
  }

private:
  friend struct detail::Handles;
  explicit LinksOf(detail::WorldCore& core) noexcept : core_(&core) {}

  detail::WorldCore* core_;
};

} // namespace muster
