#include "json/values.hpp"

#include "snapshot/numbers.hpp"
#include "snapshot/shape.hpp"
#include "json/numbers.hpp"
#include "json/text.hpp"

namespace muster::detail {
namespace {

ValueKind saved_kind(const Schema& schema) noexcept {
  return schema.internal.codec != nullptr ? schema.internal.codec->saved->kind : schema.kind;
}

/// An optional is null or its value, except that one which holds an optional is an array.
bool is_bare_optional(const Schema& schema) noexcept {
  return schema.kind == ValueKind::optional && saved_kind(*schema.element) != ValueKind::optional;
}

void append_handle(std::string& out, ValueKind kind, const void* value) {
  Entity entity;
  if (kind == ValueKind::ref) {
    const Ref ref = *static_cast<const Ref*>(value);
    if (ref.previous()) {
      out += "{\"lost\": " + in_quotes(handle_text(ref.previous())) + '}';
      return;
    }
    entity = ref;
  } else {
    entity = *static_cast<const Entity*>(value);
  }
  out += entity ? in_quotes(handle_text(entity)) : "null";
}

void append_elements(std::string& out, const Schema& schema, const void* value, const Image& image,
                     std::size_t depth) {
  const Elements elements = elements_of(schema, value);
  const bool bare = is_bare_optional(schema);
  out += bare ? (elements.count == 0 ? "null" : "") : "[";
  for (std::size_t at = 0; at < elements.count; ++at) {
    append_value(out.append(at != 0 ? ", " : ""), *schema.element, elements[at], image, depth + 1);
    if (bare && out.ends_with("null")) {
      out.replace(out.size() - 4, 4, "\"0v0\""); // The null handle, which is not nothing.
    }
  }
  out += bare ? "" : "]";
}

const SchemaField* field_named(const Schema& schema, std::string_view name,
                               std::size_t guess) noexcept {
  if (guess < schema.fields.size() && schema.fields[guess].name == name) {
    return &schema.fields[guess];
  }
  auto found = std::ranges::find(schema.fields, name, &SchemaField::name);
  for (const FormerName& renamed : schema.internal.renamed) {
    if (found == schema.fields.end() && renamed.former == name) {
      found = std::ranges::find(schema.fields, renamed.field, &SchemaField::name);
    }
  }
  return found != schema.fields.end() ? &*found : nullptr;
}

} // namespace

void append_text(std::string& out, std::string_view text) {
  if (is_utf8(text)) {
    append_string(out, text);
    return;
  }
  const char* before = "{\"bytes\": [";
  for (const char byte : text) {
    out += std::exchange(before, ", ") + std::to_string(static_cast<unsigned char>(byte));
  }
  out += "]}";
}

void append_value(std::string& out, const Schema& schema, const void* value, const Image& image,
                  std::size_t depth) {
  require_shallow(depth);
  if (schema.internal.codec != nullptr) {
    append_value(out, *schema.internal.codec->saved, saved_form(schema, value).get(), image, depth);
  } else if (is_number(schema.kind)) {
    append_number(out, schema.kind, value);
  } else if (schema.kind <= ValueKind::ref) {
    append_handle(out, schema.kind, value);
  } else if (schema.kind < ValueKind::structure) {
    append_text(out, text_in(schema, value, image));
  } else if (schema.element != nullptr) {
    append_elements(out, schema, value, image, depth);
  } else {
    out += '{';
    for (const SchemaField& field : schema.fields) {
      append_string(out.append(&field != schema.fields.data() ? ", " : ""), field.name);
      append_value(out += ": ", *field.schema, static_cast<const std::byte*>(value) + field.offset,
                   image, depth + 1);
    }
    out += '}';
  }
}

void ValueReader::read(const Node& node, const Schema& schema, void* value, std::string_view name) {
  path_.assign(1, name);
  read_part(node, schema, value);
}

std::string ValueReader::text(const Node& node) const {
  if (node.is != Node::Is::object) {
    return std::string(document_.expect(node, Node::Is::string).text);
  }
  document_.expect_keys(node, {"bytes"});
  std::string bytes;
  document_.expect(document_.member(node, "bytes"), Node::Is::array)
      .for_each([&](const Node& byte) {
        document_.at(byte,
                     [&] { parse_number(byte.text, ValueKind::uint8, &(bytes += ' ').back()); });
      });
  return bytes;
}

void ValueReader::refuse(const Node& node, const std::string& reason) const {
  std::string place;
  for (const std::string_view step : path_) {
    place.append(place.empty() || step.empty() ? "" : ".").append(step.empty() ? "[]" : step);
  }
  document_.refuse(node, place + ": " + reason);
}

void ValueReader::read_part(const Node& node, const Schema& schema, void* value) {
  if (path_.size() > deepest_value + 1) {
    document_.refuse(node, "a value is nested more than 256 deep", Errc::limit);
  }
  if (schema.internal.codec != nullptr) {
    const HeldValue saved = saved_form(schema, value);
    read_part(node, *schema.internal.codec->saved, saved.get());
    schema.internal.codec->read(saved.get(), value);
  } else if (is_number(schema.kind)) {
    read_number(node, schema.kind, value);
  } else if (schema.kind == ValueKind::entity) {
    *static_cast<Entity*>(value) = resolve_(node);
  } else if (schema.kind == ValueKind::ref) {
    read_ref(node, *static_cast<Ref*>(value));
  } else if (schema.kind < ValueKind::structure) {
    if (!set_text(schema, value, text(node), image_)) {
      refuse(node, "the text is longer than " + std::to_string(schema.count) + " bytes");
    }
  } else if (schema.element != nullptr) {
    read_elements(node, schema, value);
  } else if (schema.kind == ValueKind::structure) {
    read_fields(node, schema, value);
  } else {
    refuse(node, describe(schema) + " is side data, which JSON cannot set");
  }
}

void ValueReader::read_number(const Node& node, ValueKind kind, void* value) {
  if (kind == ValueKind::boolean) {
    *static_cast<bool*>(value) = document_.expect(node, Node::Is::boolean).text == "true";
    return;
  }
  // Tools that hold every number in a double write long integers as strings.
  document_.expect(node, node.is == Node::Is::string ? Node::Is::string : Node::Is::number);
  try {
    parse_number(node.text, kind, value);
  } catch (const Error& error) {
    refuse(node, error.what());
  }
}

void ValueReader::read_ref(const Node& node, Ref& ref) {
  if (node.is != Node::Is::object) {
    ref = resolve_(node);
    return;
  }
  document_.expect_keys(node, {"lost"});
  ref = resolve_(document_.member(node, "lost"));
  RefBits::lose(ref);
}

void ValueReader::read_field(const Node& node, const SchemaField& field, void* value) {
  path_.push_back(field.name);
  read_part(node, *field.schema, static_cast<std::byte*>(value) + field.offset);
  path_.pop_back();
}

void ValueReader::read_fields(const Node& node, const Schema& schema, void* value) {
  std::size_t at = 0;
  if (node.is == Node::Is::array) {
    if (node.count != schema.fields.size()) {
      refuse(node, "expected " + std::to_string(schema.fields.size()) + " fields, not " +
                       std::to_string(node.count));
    }
    node.for_each([&](const Node& part) { read_field(part, schema.fields[at++], value); });
    return;
  }
  document_.expect(node, Node::Is::object).for_each_member([&](const Node& name, const Node& part) {
    const SchemaField* field = field_named(schema, name.text, at++);
    if (field == nullptr) {
      refuse(name, "there is no field " + in_quotes(name.text) + suggest_field(name.text, schema));
    }
    if (field->name != name.text && node.find(field->name) != nullptr) {
      refuse(name, in_quotes(name.text) + " is a former name of " + in_quotes(field->name) +
                       ", which is there too");
    }
    read_field(part, *field, value);
  });
}

void ValueReader::read_elements(const Node& node, const Schema& schema, void* value) {
  const bool bare = is_bare_optional(schema);
  const std::size_t count =
      bare ? std::size_t{node.is != Node::Is::null} : document_.expect(node, Node::Is::array).count;
  if (schema.kind == ValueKind::array ? count != schema.count
                                      : schema.kind == ValueKind::optional && count > 1) {
    refuse(node, "expected " + std::to_string(std::max<std::size_t>(schema.count, 1)) +
                     " elements, not " + std::to_string(count));
  }
  if (schema.internal.sequence != nullptr) {
    budget_.spend(count, schema.element->size);
    schema.internal.sequence->resize(value, count);
  }
  const Elements elements = elements_of(schema, value);
  std::size_t at = 0;
  const auto read_next = [&](const Node& part) {
    read_part(part, *schema.element, elements[at++]);
  };
  path_.emplace_back();
  if (count != 0) {
    bare ? read_next(node) : node.for_each(read_next);
  }
  path_.pop_back();
}

} // namespace muster::detail
