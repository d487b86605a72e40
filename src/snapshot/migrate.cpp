#include "snapshot/migrate.hpp"

#include "snapshot/numbers.hpp"
#include "snapshot/shape.hpp"

#include <set>

namespace muster::detail {

namespace {

bool is_text(ValueKind kind) noexcept {
  return kind == ValueKind::string || kind == ValueKind::bounded_string ||
         kind == ValueKind::interned;
}
bool is_handle_kind(ValueKind kind) noexcept {
  return kind == ValueKind::entity || kind == ValueKind::ref;
}

/// Fills a default value of one schema from a value of another.
class Converter {
public:
  /// A `lenient` one leaves a field that does not fit to the user's function.
  Converter(Image& image, Budget& budget, std::string_view type, bool lenient)
      : image_(image), budget_(budget), path_{type}, lenient_(lenient) {}

  void convert(const Schema& from, const void* old, const Schema& to, void* value) {
    if (to.internal.codec != nullptr) {
      const HeldValue saved(*to.internal.codec->saved, nullptr);
      convert(from, old, *to.internal.codec->saved, saved.get());
      to.internal.codec->read(saved.get(), value);
    } else if (from.kind == ValueKind::structure && to.kind == ValueKind::structure) {
      convert_fields(from, old, to, value);
    } else if (to.element != nullptr &&
               (from.element != nullptr || to.kind == ValueKind::optional)) {
      convert_elements(from, old, to, value);
    } else if (is_number(from.kind) && is_number(to.kind)) {
      if (!write_number(to.kind, value, read_number(from.kind, old))) {
        refuse("its saved value " + number_text(from.kind, old) + " does not fit " + describe(to));
      }
    } else if (is_text(from.kind) && is_text(to.kind)) {
      convert_text(from, old, to, value);
    } else if (is_handle_kind(from.kind) && is_handle_kind(to.kind)) {
      convert_handle(from, old, to, value);
    } else {
      refuse("it was saved as " + describe(from) + ", and is now " + describe(to));
    }
  }

private:
  void refuse(const std::string& reason) const {
    if (!lenient_) {
      std::string place;
      for (const std::string_view part : path_) {
        place.append(place.empty() ? "" : ".").append(part);
      }
      reject(place + ": " + reason + "; raise the type's version, and give it a migrate function");
    }
  }

  static const SchemaField* source_of(const SchemaField& field, const Schema& from,
                                      const Schema& to) {
    auto found = std::ranges::find(from.fields, field.name, &SchemaField::name);
    for (const FormerName& renamed : to.internal.renamed) {
      if (found == from.fields.end() && renamed.field == field.name) {
        found = std::ranges::find(from.fields, renamed.former, &SchemaField::name);
      }
    }
    return found != from.fields.end() ? &*found : nullptr;
  }

  void convert_fields(const Schema& from, const void* old, const Schema& to, void* value) {
    for (const SchemaField& field : to.fields) {
      if (const SchemaField* source = source_of(field, from, to)) {
        path_.push_back(field.name);
        convert(*source->schema, static_cast<const std::byte*>(old) + source->offset, *field.schema,
                static_cast<std::byte*>(value) + field.offset);
        path_.pop_back();
      }
    }
  }

  void convert_elements(const Schema& from, const void* old, const Schema& to, void* value) {
    const bool wraps = from.element == nullptr ||
                       (to.kind == ValueKind::optional && from.kind != ValueKind::optional &&
                        to.element->element != nullptr);
    const Elements olds = wraps ? Elements{static_cast<std::byte*>(const_cast<void*>(old)), 1, 0}
                                : elements_of(from, old);
    const std::size_t room =
        to.kind == ValueKind::array ? to.count : (to.kind == ValueKind::optional ? 1 : olds.count);
    if (olds.count > room) {
      refuse("its " + std::to_string(olds.count) + " saved elements do not fit " + describe(to));
      return;
    }
    if (to.internal.sequence != nullptr) {
      budget_.spend(olds.count, to.element->size);
      to.internal.sequence->resize(value, olds.count);
    }
    for (std::size_t at = 0; at < olds.count; ++at) {
      convert(wraps ? from : *from.element, olds[at], *to.element, elements_of(to, value)[at]);
    }
  }

  void convert_text(const Schema& from, const void* old, const Schema& to, void* value) {
    const std::string_view text = text_in(from, old, image_);
    if (!set_text(to, value, text, image_)) {
      refuse("its saved text of " + std::to_string(text.size()) + " bytes does not fit " +
             describe(to));
    }
  }

  static void convert_handle(const Schema& from, const void* old, const Schema& to, void* value) {
    if (from.kind == to.kind) {
      std::memcpy(value, old, sizeof(Entity));
    } else if (to.kind == ValueKind::ref) {
      *static_cast<Ref*>(value) = *static_cast<const Entity*>(old);
    } else {
      *static_cast<Entity*>(value) = *static_cast<const Ref*>(old);
    }
  }

  Image& image_;
  Budget& budget_;
  std::vector<std::string_view> path_;
  bool lenient_;
};

class Migration {
public:
  Migration(Image& image, Budget& budget) : image_(image), budget_(budget) {
    for (std::size_t at = 0, count = image.image_types.size(); at < count; ++at) {
      if (const RuntimeType target = image.image_types[at].target) {
        const ComponentInfo* key = TypeAccess::info(target).component;
        successors_[&image.image_types[at]] =
            key->transient ? nullptr : &image.image_types.emplace_back(ImageType{key, target});
      }
    }
  }

  /// Returns whether the part stays. `for_each` calls its argument with each row that has a value.
  /// `live` is the number of rows that are no holes.
  template <class ForEach>
  bool renew(ImageType*& image_type, Values& values, std::size_t rows, std::size_t live,
             ForEach for_each) {
    const auto found = successors_.find(image_type);
    if (found == successors_.end() || found->second == nullptr) {
      return found == successors_.end();
    }
    const ImageType& old = *std::exchange(image_type, found->second);
    const TypeInfo& info = TypeAccess::info(image_type->type);
    const bool by_hand = info.migrate != nullptr && old.key->version < image_type->key->version;
    Converter converter(image_, budget_, image_type->name(), by_hand);
    std::size_t held = 0;
    for_each([&](std::size_t /*row*/) { ++held; });
    budget_.spend_on_column(image_type->value_info(), rows, held, held < live);
    Values fresh{ValueArray(image_type->value_info(), rows, held < live), {}};
    for_each([&](std::size_t row) {
      void* value = fresh.owned.make_default(row);
      converter.convert(old.type.schema(), values.at(row, old), *info.schema, value);
      if (by_hand) {
        info.migrate(value, ValueView(old.type.schema(), values.at(row, old)), old.key->version);
      }
    });
    values = std::move(fresh);
    return true;
  }

private:
  Image& image_;
  Budget& budget_;
  std::map<const ImageType*, ImageType*> successors_;
};

bool is_misplaced(const Image::Table& table, const Image::Column& column) {
  return (column.image_type->in_table() && column.held.count() != table.live.count()) ||
         (table.remnants && !column.image_type->key->retained);
}

void regroup(Image& image, Budget& budget) {
  TableBuilder builder;
  budget.spend(image.count_rows(), 128);
  for (const Image::Table& table : image.tables) {
    table.for_each_row_with_columns([&](std::size_t row, auto columns) {
      std::vector<TableBuilder::Part> parts;
      for (const Image::Column* column : columns) {
        const ComponentInfo& key = *column->image_type->key;
        if (!table.remnants || key.retained) {
          parts.push_back({column->image_type,
                           key.link == nullptr ? const_cast<std::byte*>(column->at(row)) : nullptr,
                           column->disabled.test(row)});
        }
      }
      builder.add(table.entities[row], table.remnants, table.disabled.test(row), std::move(parts));
    });
  }
  image.tables = builder.finish(budget);
}

bool needs_regrouping(const Image& image) {
  std::set<std::pair<bool, std::set<const ImageType*>>> signatures;
  return std::ranges::any_of(image.tables, [&](const Image::Table& table) {
    std::set<const ImageType*> signature;
    for (const Image::Column& column : table.columns) {
      if (is_misplaced(table, column)) {
        return true;
      }
      signature.insert(column.image_type->in_table() ? column.image_type : nullptr);
    }
    signature.erase(nullptr);
    return !signatures.emplace(table.remnants, std::move(signature)).second;
  });
}

} // namespace

void migrate(Image& image, Budget& budget) {
  Migration migration(image, budget);
  const auto keep_if = [](auto& list, auto stays) {
    for (std::size_t at = list.size(); at-- > 0;) {
      if (!stays(list[at])) {
        list[at].image_type = nullptr;
      }
    }
    std::erase_if(list, [](const auto& part) { return part.image_type == nullptr; });
  };
  const auto first_rows = [](std::size_t count) {
    return [count](auto visit) {
      for (std::size_t row = 0; row < count; ++row) {
        visit(row);
      }
    };
  };
  for (Image::Table& table : image.tables) {
    const std::size_t live = table.live.count();
    keep_if(table.columns, [&](Image::Column& column) {
      const bool has_values = column.image_type->key->link == nullptr;
      return migration.renew(
          column.image_type, column.values, has_values ? table.rows() : 0, live,
          [&](auto visit) { has_values ? column.held.for_each(visit) : void(); });
    });
  }
  keep_if(image.links, [&](Image::Links& links) {
    return migration.renew(links.image_type, links.values, links.ends.size(), links.ends.size(),
                           first_rows(links.ends.size()));
  });
  keep_if(image.resources, [&](Image::Resource& resource) {
    return migration.renew(resource.image_type, resource.value, 1, 1, first_rows(1));
  });
  if (needs_regrouping(image)) {
    regroup(image, budget);
  }
}

void TableBuilder::add(Entity entity, bool remnant, bool disabled, std::vector<Part> parts,
                       std::size_t gap) {
  std::ranges::sort(parts, {}, [](const Part& part) { return part.image_type->name(); });
  std::vector<const ImageType*> signature;
  for (const Part& part : parts) {
    if (part.image_type->in_table()) {
      signature.push_back(part.image_type);
    }
  }
  const std::size_t number =
      by_signature_.try_emplace({remnant, std::move(signature)}, groups_.size()).first->second;
  if (number == groups_.size()) {
    groups_.push_back({remnant, {}});
  }
  groups_[number].entries.push_back({entity, disabled, gap, std::move(parts)});
}

void TableBuilder::put(const Part& part, Image::Table& table, std::size_t row, Budget& budget) {
  Image::Column& column = table.column(part.image_type);
  const bool is_new = column.values.owned.size() == 0;
  budget.spend_on_column(*part.image_type->key, is_new ? table.rows() : 0, 1, false);
  if (is_new) {
    column.values.owned = ValueArray(*part.image_type->key, table.rows());
  }
  column.held.set(row);
  part.disabled ? column.disabled.set(row) : void();
  if (part.value != nullptr) {
    column.values.owned.take(row, part.value);
  }
}

std::vector<Image::Table> TableBuilder::finish(Budget& budget) {
  std::vector<Image::Table> tables;
  for (const Group& group : groups_) {
    Image::Table& table = tables.emplace_back();
    table.remnants = group.remnants;
    for (const Entry& entry : group.entries) {
      budget.spend(entry.gap + 1, 2 * sizeof(Entity));
      table.entities.resize(table.rows() + entry.gap + 1);
    }
    std::size_t row = 0;
    for (const Entry& entry : group.entries) {
      row += entry.gap;
      table.entities[row] = entry.entity;
      table.live.set(row);
      entry.disabled ? table.disabled.set(row) : void();
      for (const Part& part : entry.parts) {
        put(part, table, row, budget);
      }
      ++row;
    }
    std::ranges::sort(table.columns, {},
                      [](const Image::Column& column) { return column.image_type->name(); });
  }
  return tables;
}

} // namespace muster::detail
