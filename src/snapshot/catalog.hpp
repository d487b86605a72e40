#pragma once

#include "snapshot/shape.hpp"

#include <map>

namespace muster::detail {

/// A type as a save describes it.
struct SavedType {
  std::string name;
  Traits traits; ///< Without the name.
  std::optional<LinkTraits> link;
  Shape shape;
};

SavedType describe_type(const ImageType& image_type);
/// By name. Errors: type_conflict, if two share one; with `portable`, undeclared, for a name that
/// depends on the compiler.
std::vector<const ImageType*> types_in_use(const Image& image, bool portable);

/// Matches the types of outside data with those of a program.
class Catalog {
public:
  /// With no world, only the built-in types are known.
  Catalog(const Host* world, Image& image, Budget& budget);

  /// The image type whose values have that shape. It may have a target to be migrated to.
  /// Errors: bad_data, type_conflict, undeclared.
  ImageType& admit(const SavedType& saved);
  /// For data that does not describe the type. The name may leave out its namespaces. Null if there
  /// is no such type.
  ImageType* find(std::string_view name);
  [[nodiscard]] std::vector<std::string_view> names() const;
  /// The declared type that has the name or had it, or null.
  [[nodiscard]] RuntimeType program_type(std::string_view name) const;

private:
  ImageType& keep(const std::string& name, ImageType image_type);
  /// The definition under which the world already keeps this unknown type, or null.
  /// Error: undeclared.
  RuntimeType known_as(const SavedType& saved);
  /// The one name that ends with "::" and `name`, or an empty one. Error: bad_data, for several.
  std::string_view qualified(std::string_view name);

  const Host* world_;
  Image& image_;
  Budget& budget_;
  std::vector<RuntimeType> types_; ///< Sorted by name.
  std::map<std::string_view, RuntimeType> by_former_name_;
  std::map<std::string, ImageType*, std::less<>> by_name_;
  // These two are filled when they are first needed.
  std::multimap<std::string_view, const Component*> components_;
  std::vector<std::string_view> names_by_ending_;
};

} // namespace muster::detail
