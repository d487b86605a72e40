#include "snapshot/migrate.hpp"
#include "json/format.hpp"
#include "json/roll.hpp"
#include "json/text.hpp"
#include "json/types.hpp"
#include "json/values.hpp"

#include <set>

namespace muster::detail {
namespace {

void read_heading(const Document& document, JsonContents& contents) {
  const Node& root = document.expect(document.root(), Node::Is::object);
  if (const Node* format = root.find("format");
      format != nullptr && read_count(document, *format) > json_version) {
    document.refuse(*format, "format " + std::string(format->text) +
                                 " is newer than this program's " + std::to_string(json_version));
  }
  document.expect_keys(
      root, {"entities", "resources", "format", "content", "types", "handles", "$schema"});
  const Node* content = root.find("content");
  contents.is_scene = content == nullptr;
  contents.image.content =
      content != nullptr ? static_cast<Image::Content>(document.choice(*content, content_names))
                         : Image::Content::entities;
}

class JsonReader {
public:
  JsonReader(const Document& document, const WorldState* world, JsonContents& contents,
             Budget& budget)
      : document_(document), image_(contents.image), budget_(budget),
        catalog_(world, image_, budget), roll_(document, contents, budget),
        values_(document, image_, budget, [this](const Node& node) { return roll_.resolve(node); }),
        parts_(roll_.entries().size()), is_scene_(contents.is_scene) {}

  void run() {
    for_each_member(document_.root(), "types", [&](const Node& name, const Node& node) {
      const SavedType type = read_type(document_, name, node);
      document_.at(name, [&] { catalog_.admit(type); });
    });
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      read_entity(at);
    }
    for (auto& [name, edges] : edges_) {
      make_links(edges);
    }
    TableBuilder tables;
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      add_row(tables, at);
    }
    image_.tables = tables.finish(budget_);
    if (const Node* resources = document_.root().find("resources")) {
      document_.expect(*resources, Node::Is::array).for_each([&](const Node& node) {
        read_resource(node);
      });
    }
    if (image_.content != Image::Content::entities) {
      roll_.free_missing_slots();
    }
  }

private:
  struct Edge {
    Sort* sort;
    std::array<Entity, 2> ends;
    const Node* node;
    const Node* value = nullptr;
    std::uint32_t order = UINT32_MAX;
  };

  void for_each_member(const Node& owner, std::string_view key, auto visit) const {
    if (const Node* object = owner.find(key)) {
      document_.expect(*object, Node::Is::object).for_each_member(visit);
    }
  }

  Sort& find_sort(const Node& name) {
    document_.expect(name, Node::Is::string);
    Sort* sort = document_.at(name, [&] { return catalog_.find(name.text); });
    if (sort == nullptr) {
      std::vector<std::string_view> names = catalog_.names();
      for (std::string_view& known : names) {
        const std::size_t last = name.text.find("::") == std::string_view::npos
                                     ? known.rfind("::")
                                     : std::string_view::npos;
        known.remove_prefix(last != std::string_view::npos ? last + 2 : 0);
      }
      document_.refuse(name, "no declared type has the name " + in_quotes(name.text) +
                                 suggest(name.text, names));
    }
    if (sort->key->transient && !is_scene_) {
      document_.refuse(name,
                       std::string(sort->name()) + " is transient, so only a scene can set it");
    }
    return *sort;
  }

  Sort& find_sort(const Node& name, bool link) {
    Sort& sort = find_sort(name);
    if ((sort.key->link != nullptr) != link) {
      document_.refuse(
          name, std::string(sort.name()) +
                    (link ? " is not a link type" : " is a link type; put it under \"links\""));
    }
    return sort;
  }

  ValueArray make_values(const Sort& sort, std::size_t count) {
    budget_.spend(count, (2 * sort.value_info().size) + 128);
    return {sort.value_info(), count};
  }

  /// With no `value`, the default.
  void* read_value(const Node& place, const Node* value, const Sort& sort, ValueArray& into,
                   std::size_t at) {
    void* made = document_.at(place, [&] { return into.make_default(at); });
    if (value != nullptr) {
      values_.read(*value, sort.type.schema(), made, sort.name());
    }
    return made;
  }

  TableBuilder::Part* find_part(std::size_t position, const Sort& sort) {
    const auto found = std::ranges::find(parts_[position], &sort, &TableBuilder::Part::sort);
    return found != parts_[position].end() ? &*found : nullptr;
  }

  void add_component(std::size_t position, const Node& place, Sort& sort, const Node* value) {
    if (find_part(position, sort) != nullptr) {
      document_.refuse(place, "the entity has " + std::string(sort.name()) + " twice");
    }
    parts_[position].push_back(
        {&sort, read_value(place, value, sort, held_.emplace_back(make_values(sort, 1)), 0),
         false});
  }

  void read_entity(std::size_t position) {
    const Roll::Entry& entry = roll_.entries()[position];
    for_each_member(*entry.node, "components", [&](const Node& name, const Node& value) {
      add_component(position, name, find_sort(name, false), &value);
    });
    if (Sort* tag = entry.prefab ? catalog_.find(RuntimeType::of<Prefab>().name()) : nullptr;
        tag != nullptr && find_part(position, *tag) == nullptr) {
      add_component(position, *entry.node, *tag, nullptr);
    }
    if (entry.parent) {
      Sort* sort = catalog_.find(RuntimeType::of<ChildOf>().name());
      edges_[sort->name()].push_back(
          {sort, {entry.handle, roll_.entries()[*entry.parent].handle}, entry.node});
    }
    for (const std::size_t far : {1U, 0U}) {
      for_each_member(*entry.node, far == 1 ? "links" : "backlinks",
                      [&](const Node& name, const Node& node) {
                        Sort& sort = find_sort(name, true);
                        const auto read_one = [&](const Node& link) {
                          read_link({&sort, {entry.handle, entry.handle}, &link}, far);
                        };
                        node.is == Node::Is::array ? node.for_each(read_one) : read_one(node);
                      });
    }
  }

  void read_link(Edge edge, std::size_t far) {
    const Node* other = edge.node;
    if (other->is == Node::Is::object) {
      document_.expect_keys(*other, {"entity", "value", "order"});
      edge.value = other->find("value");
      const Node* order = other->find("order");
      edge.order = order != nullptr ? read_count(document_, *order) : edge.order;
      other = &document_.member(*other, "entity");
    }
    edge.ends[far] = roll_.resolve(document_.expect(*other, Node::Is::string));
    if ((is_scene_ || image_.content == Image::Content::world) &&
        !roll_.position_of(edge.ends[far])) {
      document_.refuse(*other, "no entity has the id " + in_quotes(other->text));
    }
    budget_.spend(1, 512);
    edges_[edge.sort->name()].push_back(edge);
  }

  void make_links(std::vector<Edge>& edges) {
    std::ranges::sort(edges, {}, [](const Edge& edge) { return std::pair(edge.order, edge.node); });
    Sort& sort = *edges.front().sort;
    const LinkTraits& traits = sort.key->link->traits;
    Image::Links& links = image_.links.emplace_back(Image::Links{&sort});
    links.values.owned = make_values(sort, edges.size());
    std::set<std::array<Entity, 2>> made;
    std::set<Entity> linked;
    for (const Edge& edge : edges) {
      const auto [from, to] = edge.ends;
      // Both ends of a symmetric link may mention it.
      if (traits.symmetric && from != to && edge.value == nullptr && made.contains({to, from})) {
        continue;
      }
      const bool first = linked.insert(from).second &&
                         (!traits.symmetric || from == to || linked.insert(to).second);
      if (!made.insert(edge.ends).second || (!traits.many && !first)) {
        document_.refuse(*edge.node,
                         "this is one link more than " + std::string(sort.name()) + " allows");
      }
      read_value(*edge.node, edge.value, sort, links.values.owned, links.ends.size());
      links.ends.push_back(edge.ends);
      for (const Entity end : {from, traits.symmetric ? to : from}) {
        if (const auto position = roll_.position_of(end);
            position && find_part(*position, sort) == nullptr) {
          parts_[*position].push_back({&sort, nullptr, false});
        }
      }
    }
  }

  void add_row(TableBuilder& tables, std::size_t position) {
    const Node& node = *roll_.entries()[position].node;
    if (const Node* off = node.find("disabled_components")) {
      document_.expect(*off, Node::Is::array).for_each([&](const Node& name) {
        TableBuilder::Part* part = find_part(position, find_sort(name));
        if (part == nullptr) {
          document_.refuse(name, "the entity has no " + std::string(name.text));
        }
        part->disabled = true;
      });
    }
    const Node* gap = node.find("gap");
    tables.add(roll_.entries()[position].handle, document_.flag(node, "destroyed"),
               document_.flag(node, "disabled"), std::move(parts_[position]),
               gap != nullptr ? read_count(document_, *gap) : 0);
  }

  void read_resource(const Node& node) {
    document_.expect_keys(node, {"type", "name", "value"});
    Sort& sort = find_sort(document_.member(node, "type"));
    const Node* name = node.find("name");
    Image::Resource& resource = image_.resources.emplace_back(Image::Resource{
        &sort, name != nullptr ? values_.text(*name) : "", {make_values(sort, 1), {}}});
    read_value(node, node.find("value"), sort, resource.value.owned, 0);
  }

  const Document& document_;
  Image& image_;
  Budget& budget_;
  Catalog catalog_;
  Roll roll_;
  ValueReader values_;
  std::deque<ValueArray> held_; ///< What the parts point at.
  std::vector<std::vector<TableBuilder::Part>> parts_;
  std::map<std::string_view, std::vector<Edge>> edges_; ///< By the name of their type.
  bool is_scene_;
};

} // namespace

JsonContents read_json(std::string_view text, const WorldState* world, Budget& budget) {
  const Document document(text, budget);
  JsonContents contents;
  read_heading(document, contents);
  JsonReader(document, world, contents, budget).run();
  return contents;
}

} // namespace muster::detail
