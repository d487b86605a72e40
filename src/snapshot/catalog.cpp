#include "snapshot/catalog.hpp"

#include "base/names.hpp"
#include "types/definition.hpp"

namespace muster::detail {

namespace {

auto rules_of(const std::optional<LinkTraits>& link) {
  return link ? std::tuple(true, link->many, link->acyclic, link->on_target_destroyed,
                           link->symmetric)
              : std::tuple(false, false, false, OnDestroy{}, false);
}

bool describes_same(const SavedType& one, const SavedType& other) {
  return one.name == other.name && one.shape == other.shape &&
         rules_of(one.link) == rules_of(other.link) &&
         option_bits(one.traits, one.traits.storage) ==
             option_bits(other.traits, other.traits.storage);
}

ImageType image_type_for(const RuntimeType& type) {
  return {TypeAccess::info(type).component, type};
}

RuntimeType define_saved(const SavedType& saved, Budget& budget) {
  auto definition = std::make_shared<Definition>();
  Traits traits = saved.traits;
  traits.name = saved.name;
  budget.spend(1, sizeof(Definition) + 4096);
  definition->complete(build_schema(saved.shape, saved.name, definition->schemas, budget), traits,
                       saved.link, true);
  return TypeAccess::make(std::move(definition));
}

} // namespace

SavedType describe_type(const ImageType& image_type) {
  const ComponentInfo& info = *image_type.key;
  return {info.named_by_user ? std::string(info.name) : portable_name(info.name),
          {.storage = info.storage, .retained = info.retained, .version = info.version},
          info.link != nullptr ? std::optional(info.link->traits) : std::nullopt,
          shape_of(image_type.type.schema())};
}

std::vector<const ImageType*> sorts_in_use(const Image& image, bool portable) {
  std::vector<const ImageType*> image_types;
  for (const ImageType& image_type : image.image_types) {
    if (portable && !image_type.key->named_by_user &&
        image_type.name().find_first_of("<({") != std::string_view::npos) {
      fail(Errc::undeclared, {"save", image_type.name()},
           "compilers spell this type differently; give it a Traits::name");
    }
    image_types.push_back(&image_type);
  }
  std::ranges::sort(image_types, {}, &ImageType::name);
  if (const auto twice = std::ranges::adjacent_find(image_types, {}, &ImageType::name);
      twice != image_types.end()) {
    fail(Errc::type_conflict, {"save", (*twice)->name()},
         "two types in use have this name; if one came unknown with a save, declare the type and "
         "load again");
  }
  return image_types;
}

Catalog::Catalog(const WorldState* world, Image& image, Budget& budget)
    : world_(world), image_(image), budget_(budget),
      types_{RuntimeType::of<ChildOf>(), RuntimeType::of<Prefab>()} {
  if (world != nullptr) {
    std::ranges::copy_if(
        world->declarations.types, std::back_inserter(types_), [&](const RuntimeType& type) {
          return type.name() != types_[0].name() && type.name() != types_[1].name();
        });
  }
}

RuntimeType Catalog::program_type(std::string_view name) const {
  auto found = std::ranges::find(types_, name, &RuntimeType::name);
  if (found == types_.end()) {
    found = std::ranges::find_if(types_, [&](const RuntimeType& type) {
      return std::ranges::any_of(type.schema().internal.renamed, [&](const FormerName& renamed) {
        return renamed.field.empty() && renamed.former == name;
      });
    });
  }
  return found != types_.end() ? *found : RuntimeType();
}

ImageType& Catalog::keep(const std::string& name, ImageType image_type) {
  const RuntimeType& meant = image_type.target ? image_type.target : image_type.type;
  if (by_name_.contains(name) || (meant.name() != name && by_name_.contains(meant.name()))) {
    reject("the type " + in_quotes(meant.name()) + " is there twice");
  }
  if (image_.image_types.size() == Limits().component_types / 2) {
    reject("it has more than " + std::to_string(image_.image_types.size()) + " types", Errc::limit);
  }
  ImageType& kept = image_.image_types.emplace_back(std::move(image_type));
  by_name_[std::string((kept.target ? kept.target : kept.type).name())] = &kept;
  return *(by_name_[name] = &kept);
}

ImageType& Catalog::admit(const SavedType& saved) {
  const bool storage_fits = saved.link
                                ? saved.traits.storage == Storage::bitmap && !saved.traits.retained
                                : saved.traits.storage != Storage::automatic;
  if (saved.name.empty() || !storage_fits ||
      (saved.link && saved.link->symmetric && saved.link->acyclic)) {
    reject("the type " + in_quotes(saved.name) + " has impossible traits");
  }
  if (const RuntimeType type = program_type(saved.name)) {
    const ComponentInfo& info = *TypeAccess::info(type).component;
    if (saved.traits.version > info.version) {
      reject(saved.name + " was saved at version " + std::to_string(saved.traits.version) +
             ", which is newer than this program's " + std::to_string(info.version));
    }
    if (saved.link.has_value() != (info.link != nullptr)) {
      reject(saved.name + " is a link type on one side and a component on the other",
             Errc::type_conflict);
    }
    if (!info.transient && saved.traits.version == info.version &&
        saved.shape == shape_of(type.schema())) {
      return keep(saved.name, image_type_for(type));
    }
    ImageType old = image_type_for(define_saved(saved, budget_));
    old.target = type;
    return keep(saved.name, std::move(old));
  }
  RuntimeType kept;
  for (const Box<Component>& component :
       world_ != nullptr ? world_->store.components() : std::span<const Box<Component>>()) {
    if (component->info.name == saved.name && !component->unknown) {
      reject("this world uses " + saved.name +
                 " without having declared it; call declare before load",
             Errc::undeclared);
    }
    if (component->info.name == saved.name &&
        describes_same(saved,
                       describe_type(image_type_for(world_->declarations.type_of(*component))))) {
      kept = world_->declarations.type_of(*component);
    }
  }
  ImageType image_type = image_type_for(kept ? kept : define_saved(saved, budget_));
  image_type.unknown = true;
  return keep(saved.name, std::move(image_type));
}

ImageType* Catalog::find(std::string_view name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) {
    return known->second;
  }
  if (const RuntimeType type = program_type(name)) {
    return by_name_.contains(type.name()) ? find(type.name())
                                          : &keep(std::string(name), image_type_for(type));
  }
  std::string_view whole;
  for (const std::string_view other : names()) {
    if (other.ends_with("::" + std::string(name)) && other != whole) {
      if (!whole.empty()) {
        reject(in_quotes(name) + " may be " + std::string(whole) + " or " + std::string(other));
      }
      whole = other;
    }
  }
  return whole.empty() ? nullptr : by_name_[std::string(name)] = find(whole);
}

std::vector<std::string_view> Catalog::names() const {
  std::vector<std::string_view> all;
  std::ranges::transform(types_, std::back_inserter(all), &RuntimeType::name);
  std::ranges::transform(image_.image_types, std::back_inserter(all), &ImageType::name);
  return all;
}

} // namespace muster::detail
