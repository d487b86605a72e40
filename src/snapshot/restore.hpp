#pragma once

#include "snapshot/image.hpp"
#include "snapshot/mirror.hpp"

namespace muster::detail {

/// Declares an image's types and interns its strings, and sets each ImageType::component.
void bind(WorldState& state, Image& image);
Archetype& archetype_for(WorldState& state, const Image::Table& table);

/// The values of an image's resources, made before anything changes.
class NewResources {
public:
  /// One that the world lacks is added now, and stays hidden until put.
  void plan(WorldState& state, const Image& image, bool use_up);
  void put() noexcept;
  void clear() noexcept { staged_.clear(); }

private:
  struct Staged {
    ResourceBody* body;
    const ImageType* image_type;
    ValueArray value;
  };

  std::vector<Staged> staged_;
};

/// Makes a world what an image of a whole one says. It plans and allocates first, and then changes
/// the world in steps that cannot fail. Readers hear of what differs. It keeps its working memory.
class Restorer {
public:
  Restorer();
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  ~Restorer();

  /// It needs an open scope. With no mirror it is a load, which runs hooks and uses the values up.
  void restore(WorldState& state, Image& image, const EntityIndex::Copy& handles,
               const Mirror* mirror);

private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

} // namespace muster::detail
