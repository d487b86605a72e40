#pragma once

#include "snapshot/image.hpp"

namespace muster::detail {

/// Declares an image's types and interns its strings, and sets each ImageType::component.
void bind(Host& host, Image& image);
Archetype& archetype_for(Host& host, const Image::Table& table);

/// The values of an image's resources, made before anything changes.
class NewResources {
public:
  /// One that the world lacks is added now, and stays hidden until put. With `use_up`, the values
  /// are moved out of the image.
  void plan(Host& host, const Image& image, bool use_up);
  void put(Host& host) noexcept;
  void clear() noexcept { staged_.clear(); }

private:
  struct Staged {
    ResourceBody* body;
    const ImageType* image_type;
    ValueArray value;
  };

  std::vector<Staged> staged_;
};

/// The links of one type, in the form that the engine takes them in.
struct LinkGraph {
  explicit LinkGraph(const ImageType& type)
      : image_type(&type),
        graph(*std::pmr::new_delete_resource(), Graph::options_for(*type.key->link)) {}

  const ImageType* image_type;
  Graph graph;
  std::uint64_t same_at = 0; ///< See Contents::Links.
};

/// Has the engine replace a world's storage with an image of a whole world, and replaces the
/// resources in the same step. It keeps its working memory.
class Restorer {
public:
  /// It needs an open scope and a bound image, whose own list of links it ignores. With no
  /// `known_same` it is a load, which runs hooks and uses the values up. See Replacement::commit
  /// for the result.
  bool restore(Host& host, const Image& image, const EntityIndex::Copy& handles,
               std::span<const LinkGraph* const> links, const KnownSame* known_same);

private:
  void describe_tables(Host& host, const Image& image);
  void describe_links(const Host& host, std::span<const LinkGraph* const> links);

  Replacement replacement_;
  NewResources resources_;
  std::vector<Contents::Values> columns_;
  std::vector<Contents::Table> tables_;
  std::vector<Contents::Links> links_;
  std::vector<const LinkGraph*> links_by_id_;
  Graph no_links_{*std::pmr::new_delete_resource(), {}};
};

/// Loads a bound and valid image of a whole world. It needs an open scope.
void load_world(Host& host, const Image& image, const EntityIndex::Copy& handles);

} // namespace muster::detail
