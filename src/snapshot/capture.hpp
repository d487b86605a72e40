#pragma once

#include "snapshot/image.hpp"

namespace muster::detail {

/// Whether an image holds the component.
inline bool is_saved(const Component& component) noexcept {
  return !component.info.transient && component.info.marker != Marker::remnant;
}

using Only = std::optional<std::vector<Component*>>; ///< With none, every component.

/// Finds or adds the sorts of a world's components in one image.
class ImageTypeFinder {
public:
  /// With a `call`, a type that is not declared is an `undeclared` error of that call.
  ImageTypeFinder(const WorldState& state, Image& image, const char* call, Only only = {})
      : state_(state), image_(image), call_(call), only_(std::move(only)) {}

  [[nodiscard]] bool takes(const Component& component) const noexcept {
    return is_saved(component) && (!only_ || std::ranges::count(*only_, &component) != 0);
  }
  ImageType* of(const Component& component);

private:
  const WorldState& state_;
  Image& image_;
  const char* call_;
  Only only_;
  std::vector<ImageType*> by_id_;
};

/// One more than the last live row of an archetype.
std::size_t rows_in(const Archetype& archetype) noexcept;

/// With `chosen`, which is sorted, only the links that start or end at one of those.
Image::Links view_links(const WorldState& state, const Component& type, ImageType* image_type,
                        const std::vector<Entity>* chosen = nullptr);
void view_resources(WorldState& state, Image& image, ImageTypeFinder& image_types);
Image::Slots list_slots(const EntityIndex& index);

// These images point into the world, and last until it changes. Their order is canonical.
Image view_world(WorldState& state, const char* call, Only only = {});
Image view_entities(WorldState& state, std::span<const Entity> entities, const char* call);

} // namespace muster::detail
