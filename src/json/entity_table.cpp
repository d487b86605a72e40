#include "json/entity_table.hpp"

#include "schema/schema_builder.hpp"
#include "json/text.hpp"

namespace muster::detail {

std::string suggest_entity(std::string_view wrong, const EntityNames& names) {
  std::vector<std::string_view> known(names.size());
  std::ranges::transform(names, known.begin(), &EntityNames::value_type::first);
  return suggest(wrong, known);
}

EntityTable::EntityTable(const Document& document, JsonContents& contents, Budget& budget)
    : document_(document), contents_(contents), budget_(budget) {
  enlist(document.root().find("entities"), {});
  if (const Node* lists = document.root().find("handles")) {
    read_lists(*lists);
  }
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    if (entries_[at].node->find("id") != nullptr) {
      give_handle(at);
    }
  }
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    if (!entries_[at].handle) {
      give_handle(at);
    }
    const Node* name = entries_[at].node->find("name");
    if (name != nullptr &&
        !contents.names.emplace(document.expect(*name, Node::Is::string).text, entries_[at].handle)
             .second) {
      document.refuse(*name, "two entities have the name " + in_quotes(name->text));
    }
  }
}

void EntityTable::enlist(const Node* list, std::optional<std::size_t> parent) {
  if (list == nullptr) {
    return;
  }
  document_.expect(*list, Node::Is::array).for_each([&](const Node& node) {
    document_.expect_keys(node, {"name", "components", "links", "children", "prefab", "disabled",
                                 "disabled_components", "id", "gap", "destroyed", "backlinks"});
    budget_.spend(1, 512);
    entries_.push_back(
        {&node, parent, document_.flag(node, "prefab") || (parent && entries_[*parent].prefab)});
    enlist(node.find("children"), entries_.size() - 1);
  });
}

Entity EntityTable::read_handle(const Node& node) {
  const std::optional<Entity> handle = parse_handle(document_.expect(node, Node::Is::string).text);
  if (!handle) {
    document_.refuse(node, in_quotes(node.text) + " is not a handle such as \"3v1\"");
  }
  last_generation_ = std::max(last_generation_, handle->generation());
  return *handle;
}

void EntityTable::use_slot(Entity handle) noexcept {
  slot_count_ = std::max(slot_count_, std::uint64_t{handle.index()} + 1);
}

void EntityTable::read_lists(const Node& lists) {
  document_.expect_keys(lists, {"free", "unloaded", "retired", "floors", "doomed"});
  for_each_handle_list(contents_.image, [&](const char* name, std::vector<Entity>& handles) {
    if (const Node* list = lists.find(name)) {
      document_.expect(*list, Node::Is::array).for_each([&](const Node& node) {
        handles.push_back(read_handle(node));
      });
    }
  });
  const Image::Slots& slots = contents_.image.slots;
  for (const auto* list : {&slots.free, &slots.unloaded, &slots.retired}) {
    std::ranges::for_each(*list, [&](Entity handle) { use_slot(handle); });
  }
}

void EntityTable::give_handle(std::size_t position) {
  Entry& entry = entries_[position];
  const Node* id = entry.node->find("id");
  if (id == nullptr && !contents_.is_scene && contents_.image.content != Image::Content::world) {
    document_.refuse(*entry.node, "\"id\" is missing; without \"content\", entities need none");
  }
  entry.handle =
      id != nullptr ? read_handle(*id) : Entity::from_bits(slot_count_ | (std::uint64_t{1} << 32));
  if (entry.handle.generation() == 0 || entry.handle.index() >= Limits().entities ||
      !by_slot_.emplace(entry.handle.index(), position).second) {
    document_.refuse(id != nullptr ? *id : *entry.node,
                     "the id is impossible, or its slot is used twice");
  }
  use_slot(entry.handle);
}

std::optional<std::size_t> EntityTable::position_of(Entity handle) const {
  const auto found = by_slot_.find(handle.index());
  return found != by_slot_.end() && entries_[found->second].handle == handle
             ? std::optional(found->second)
             : std::nullopt;
}

Entity EntityTable::resolve(const Node& node) {
  if (node.is == Node::Is::null) {
    return {};
  }
  const auto named = contents_.names.find(document_.expect(node, Node::Is::string).text);
  if (named != contents_.names.end()) {
    return named->second;
  }
  if (parse_handle(node.text)) {
    return read_handle(node);
  }

  document_.refuse(node, "no entity has the name " + in_quotes(node.text) +
                             suggest_entity(node.text, contents_.names));
}

void EntityTable::free_missing_slots() {
  Image::Slots& slots = contents_.image.slots;
  budget_.spend(slot_count_, 4 * sizeof(Entity));
  Bits used;
  used.resize(static_cast<std::size_t>(slot_count_));
  for (const auto* list : {&slots.free, &slots.unloaded, &slots.retired}) {
    std::ranges::for_each(*list, [&](Entity handle) { used.set(handle.index()); });
  }
  std::ranges::for_each(entries_, [&](const Entry& entry) { used.set(entry.handle.index()); });
  const std::uint64_t generation =
      std::uint64_t{last_generation_} + (last_generation_ != UINT32_MAX ? 1 : 0);
  for (std::uint64_t slot = 0; slot < slot_count_; ++slot) {
    if (!used.test(static_cast<std::size_t>(slot))) {
      (last_generation_ != UINT32_MAX ? slots.free : slots.retired)
          .push_back(Entity::from_bits(slot | (generation << 32)));
    }
  }
}

} // namespace muster::detail
