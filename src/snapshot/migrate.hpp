#pragma once

#include "snapshot/image.hpp"

#include <map>

namespace muster::detail {

/// Turns the values of each image type that has a target into the program's type, and moves rows to
/// other tables where the program stores a type differently. Error: bad_data, if that would lose a
/// value.
void migrate(Image& image, Budget& budget);

/// Gathers values one at a time into the tables that they belong in.
class TableBuilder {
public:
  struct Part {
    ImageType* image_type;
    void* value; ///< To be moved from by finish. Null for a link type.
    bool disabled;
  };

  /// `gap` is the number of holes before the row.
  void add(Entity entity, bool remnant, bool disabled, std::vector<Part> parts,
           std::size_t gap = 0);
  std::vector<Image::Table> finish(Budget& budget);

private:
  struct Entry {
    Entity entity;
    bool disabled;
    std::size_t gap;
    std::vector<Part> parts;
  };
  struct Group {
    bool remnants;
    std::vector<Entry> entries;
  };

  static void put(const Part& part, Image::Table& table, std::size_t row, Budget& budget);

  std::map<std::pair<bool, std::vector<const ImageType*>>, std::size_t> by_signature_;
  std::vector<Group> groups_;
};

} // namespace muster::detail
