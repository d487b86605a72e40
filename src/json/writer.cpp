#include "json/format.hpp"
#include "json/text.hpp"
#include "json/types.hpp"
#include "json/values.hpp"

#include <unordered_map>

namespace muster::detail {
namespace {

/// The members of an object or array, which is left out if it gets none.
class Listing {
public:
  Listing(std::string& out, std::string opening, std::string_view between, std::string_view closing)
      : out_(out), opening_(std::move(opening)), between_(between), closing_(closing) {}

  /// Starts a member.
  std::string& next() { return out_ += std::exchange(empty_, false) ? opening_ : between_; }
  void close() { out_ += empty_ ? "" : closing_; }

private:
  std::string& out_;
  std::string opening_;
  std::string_view between_;
  std::string_view closing_;
  bool empty_ = true;
};

class JsonWriter {
public:
  explicit JsonWriter(const Image& image) : image_(image) {}

  std::string run() {
    out_ = "{\n  \"format\": " + std::to_string(json_version) + ",\n  \"content\": " +
           in_quotes(content_names[static_cast<std::size_t>(image_.content)]);
    write_types();
    assign_links();
    Listing entities = section("entities", '[');
    for (const Image::Table& table : image_.tables) {
      std::size_t next_row = 0;
      table.for_each_row_with_columns([&](std::size_t row, auto columns) {
        entities.next();
        write_entity(table, row, columns, row - std::exchange(next_row, row + 1));
      });
    }
    entities.close();
    write_resources();
    write_handles();
    return std::move(out_ += "\n}\n");
  }

private:
  struct Edge {
    const Image::Links* links;
    std::size_t number;
  };
  /// The links that are written under one entity: those from it, and those to it from outside.
  struct Home {
    std::size_t position = 0;
    std::array<std::vector<Edge>, 2> edges{};
  };

  Listing section(const char* name, char bracket) {
    return {out_, ",\n  " + in_quotes(name) + ": " + bracket + "\n    ", ",\n    ",
            bracket == '[' ? "\n  ]" : "\n  }"};
  }
  Listing group(const char* name) {
    return {out_, ",\n      " + in_quotes(name) + ": {\n        ", ",\n        ", "\n      }"};
  }

  void write_types() {
    Listing types = section("types", '{');
    for (const ImageType* image_type : types_in_use(image_, true)) {
      const SavedType type = describe_type(*image_type);
      append_type(types.next(), type);
      append_string(keys_[image_type], type.name);
    }
    types.close();
  }

  // A reader makes links in the order of the document. Numbers are written only for a type where
  // that would change some entity's list.
  void assign_links() {
    if (image_.links.empty()) {
      return;
    }
    image_.for_each_row([&](const Image::Table& table, std::size_t row) {
      homes_.emplace(table.entities[row], Home{homes_.size()});
    });
    for (const Image::Links& links : image_.links) {
      const bool symmetric = links.image_type->key->link->traits.symmetric;
      std::array<std::unordered_map<Entity, std::size_t>, 2> latest;
      bool& numbered = numbered_[&links];
      for (std::size_t number = 0; number < links.ends.size(); ++number) {
        const std::array<Entity, 2>& ends = links.ends[number];
        const std::size_t side = homes_.contains(ends[0]) ? 0 : 1;
        Home& home = homes_.at(ends[side]);
        home.edges[side].push_back({&links, number});
        for (const std::size_t end : {0U, 1U}) {
          const std::size_t before =
              std::exchange(latest[symmetric ? 0 : end][ends[end]], home.position);
          numbered = numbered || side != 0 || before > home.position;
        }
      }
    }
  }

  void write_entity(const Image::Table& table, std::size_t row,
                    std::span<const Image::Column* const> columns, std::size_t gap) {
    out_ += "{\n      \"id\": " + in_quotes(handle_text(table.entities[row]));
    out_ += gap != 0 ? ", \"gap\": " + std::to_string(gap) : "";
    out_ += table.remnants ? ", \"destroyed\": true" : "";
    out_ += table.disabled.test(row) ? ", \"disabled\": true" : "";
    Listing off(out_, ", \"disabled_components\": [", ", ", "]");
    for (const Image::Column* column : columns) {
      if (column->disabled.test(row)) {
        off.next() += keys_.at(column->image_type);
      }
    }
    off.close();
    Listing components = group("components");
    for (const Image::Column* column : columns) {
      if (column->image_type->key->link == nullptr) {
        components.next().append(keys_.at(column->image_type)) += ": ";
        append_value(out_, column->image_type->type.schema(), column->at(row), image_);
      }
    }
    components.close();
    if (const auto home = homes_.find(table.entities[row]); home != homes_.end()) {
      write_links(group("links"), home->second.edges[0], 1);
      write_links(group("backlinks"), home->second.edges[1], 0);
    }
    out_ += "\n    }";
  }

  void write_links(Listing types, std::span<const Edge> edges, std::size_t far) {
    while (!edges.empty()) {
      const Image::Links& links = *edges.front().links;
      const bool several = links.image_type->key->link->traits.many || far == 0;
      types.next().append(keys_.at(links.image_type)) += ": ";
      Listing list(out_, several ? "[" : "", ", ", several ? "]" : "");
      for (; !edges.empty() && edges.front().links == &links; edges = edges.subspan(1)) {
        list.next();
        write_link(links, edges.front().number, far);
      }
      list.close();
    }
    types.close();
  }

  void write_link(const Image::Links& links, std::size_t number, std::size_t far) {
    const Schema& schema = links.image_type->type.schema();
    const bool has_value = schema.kind != ValueKind::structure || !schema.fields.empty() ||
                           schema.internal.codec != nullptr;
    const bool numbered = numbered_.at(&links);
    out_ += (has_value || numbered ? "{\"entity\": " : "") +
            in_quotes(handle_text(links.ends[number][far]));
    out_ += numbered ? ", \"order\": " + std::to_string(number) : "";
    if (has_value) {
      append_value(out_ += ", \"value\": ", schema, links.values.at(number, *links.image_type),
                   image_);
    }
    out_ += has_value || numbered ? "}" : "";
  }

  void write_resources() {
    Listing resources = section("resources", '[');
    for (const Image::Resource& resource : image_.resources) {
      resources.next() += "{\"type\": " + keys_.at(resource.image_type);
      if (!resource.name.empty()) {
        append_text(out_ += ", \"name\": ", resource.name);
      }
      append_value(out_ += ", \"value\": ", resource.image_type->type.schema(),
                   resource.value.at(0, *resource.image_type), image_);
      out_ += '}';
    }
    resources.close();
  }

  void write_handles() {
    Listing lists = section("handles", '{');
    for_each_handle_list(image_, [&](const char* name, const std::vector<Entity>& handles) {
      if (!handles.empty()) {
        Listing list(lists.next(), in_quotes(name) + ": [", ", ", "]");
        for (const Entity entity : handles) {
          list.next() += in_quotes(handle_text(entity));
        }
        list.close();
      }
    });
    lists.close();
  }

  const Image& image_;
  std::string out_;
  std::unordered_map<const ImageType*, std::string> keys_;
  std::unordered_map<Entity, Home> homes_;
  std::unordered_map<const Image::Links*, bool> numbered_;
};

} // namespace

std::string write_json(const Image& image) { return JsonWriter(image).run(); }

} // namespace muster::detail
