#include "snapshot/shape.hpp"

#include <set>

namespace muster::detail {

namespace {

Shape shape_within(const Schema& given, std::vector<const Schema*>& outer,
                   const std::string& path) {
  const Schema& schema = given.internal.codec != nullptr ? *given.internal.codec->saved : given;
  if (const auto found = std::ranges::find(outer, &schema); found != outer.end()) {
    return {.back = static_cast<std::uint32_t>(outer.end() - found)};
  }
  if (schema.kind == ValueKind::opaque || schema.internal.codec != nullptr ||
      outer.size() == deepest_shape) {
    fail(Errc::undeclared, {"save", path},
         describe(schema) +
             " cannot be saved; give it muster::fields, or write and read in muster::Saving");
  }
  Shape shape{schema.kind, static_cast<std::uint32_t>(schema.count)};
  outer.push_back(&schema);
  for (const SchemaField& field : schema.fields) {
    shape.names.emplace_back(field.name);
    shape.parts.push_back(shape_within(*field.schema, outer, path + '.' + shape.names.back()));
  }
  if (schema.element != nullptr) {
    shape.parts.push_back(shape_within(*schema.element, outer, path));
  }
  outer.pop_back();
  return shape;
}

/// The element of a sequence is built after all that holds it, whose size it may need.
class ShapeBuilder {
public:
  ShapeBuilder(SchemaBuilder& builder, Budget& budget) : builder_(builder), budget_(budget) {}

  const Schema& build(const Shape& root, std::string_view name) {
    const Schema& schema = build(nodes_.emplace_back(Node{&root, nullptr}), name);
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto [sequence, node] = waiting_.front();
      sequence->element = &build(*node, "");
    }
    return schema;
  }

private:
  struct Node {
    const Shape* shape;
    const Node* outer;
    const Schema* schema = nullptr;
  };

  Node& part(const Node& node, std::size_t at) {
    return nodes_.emplace_back(Node{&node.shape->parts.at(at), &node});
  }

  static const Schema& referred(const Node& node) {
    const Node* target = &node;
    for (std::uint32_t step = 0; step < node.shape->back && target != nullptr; ++step) {
      target = target->outer;
    }
    if (target == nullptr || target->schema == nullptr ||
        target->schema->kind != ValueKind::structure) {
      reject("a type holds itself other than through a vector or optional");
    }
    return *target->schema;
  }

  const Schema& build_structure(const Node& node, std::string_view name) {
    std::vector<SchemaBuilder::Member> members;
    std::set<std::string_view> names;
    std::size_t size = 0;
    for (const std::string& field : node.shape->names) {
      members.push_back({field, &build(part(node, members.size()), "")});
      size += members.back().schema->size;
      if (!names.insert(field).second) {
        reject("the field " + in_quotes(field) + " is there twice");
      }
      if (size > largest_value) {
        reject("the field " + in_quotes(field) + " makes its type larger than 1 GiB", Errc::limit);
      }
    }
    return builder_.structure(name, members);
  }

  const Schema& build(Node& node, std::string_view name) {
    const Shape& shape = *node.shape;
    budget_.spend(1, 512);
    if (shape.back != 0) {
      return referred(node);
    }
    node.schema = SchemaBuilder::simple(shape.kind);
    if (shape.kind == ValueKind::structure) {
      node.schema = &build_structure(node, name);
    } else if (shape.kind == ValueKind::vector || shape.kind == ValueKind::optional) {
      node.schema =
          waiting_.emplace_back(&builder_.sequence(shape.kind, nullptr), &part(node, 0)).first;
    } else if (shape.kind == ValueKind::array) {
      const Schema& element = build(part(node, 0), "");
      if (shape.count > largest_value / element.size) {
        reject("an array is larger than 1 GiB", Errc::limit);
      }
      node.schema = &builder_.array(element, shape.count);
    } else if (shape.kind == ValueKind::bounded_string && shape.count > 0 &&
               shape.count <= longest_bounded_string) {
      node.schema = &builder_.bounded_string(shape.count);
    }
    if (node.schema == nullptr) {
      reject("a field has an unknown kind, or a size out of range");
    }
    return *node.schema;
  }

  static constexpr std::size_t largest_value = std::size_t{1} << 30;

  SchemaBuilder& builder_;
  Budget& budget_;
  std::deque<Node> nodes_;
  std::deque<std::pair<Schema*, Node*>> waiting_;
};

} // namespace

Shape shape_of(const Schema& schema) {
  std::vector<const Schema*> outer;
  return shape_within(schema, outer, std::string(schema.name));
}

const Schema& build_schema(const Shape& shape, std::string_view name, SchemaBuilder& builder,
                           Budget& budget) {
  return ShapeBuilder(builder, budget).build(shape, name);
}

bool is_verbatim(const Schema& schema) noexcept {
  if (schema.internal.codec != nullptr || !schema.internal.plain) {
    return false;
  }
  if (schema.kind == ValueKind::array) {
    return schema.count != 0 && is_verbatim(*schema.element);
  }
  std::size_t end = 0;
  const auto follows = [&](const SchemaField& field) {
    return std::exchange(end, end + field.schema->size) == field.offset &&
           is_verbatim(*field.schema);
  };
  return schema.kind == ValueKind::structure
             ? std::ranges::all_of(schema.fields, follows) && end == schema.size
             : schema.kind > ValueKind::boolean && schema.kind <= ValueKind::ref;
}

HeldValue saved_form(const Schema& schema, const void* value) {
  HeldValue saved(*schema.internal.codec->saved, nullptr);
  schema.internal.codec->write(value, saved.get());
  return saved;
}

} // namespace muster::detail
