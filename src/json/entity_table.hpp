#pragma once

#include "json/document.hpp"
#include "json/format.hpp"

#include <unordered_map>

namespace muster::detail {

/// The entities of a document with their handles, so that a value can name one that comes later.
class EntityTable {
public:
  struct Entry {
    const Node* node;
    std::optional<std::size_t> parent;
    bool prefab;
    Entity handle{};
  };

  /// Also fills in the names and the lists of handles.
  EntityTable(const Document& document, JsonContents& contents, Budget& budget);

  /// Parents come before their children.
  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }
  [[nodiscard]] std::optional<std::size_t> position_of(Entity handle) const;
  /// From null, a name or a handle.
  Entity resolve(const Node& node);
  /// In a whole world, frees the slots of entities that were deleted by hand. Their next handles
  /// are later than any that the document mentions.
  void free_missing_slots();

private:
  void enlist(const Node* list, std::optional<std::size_t> parent);
  Entity read_handle(const Node& node);
  void read_lists(const Node& lists);
  void give_handle(std::size_t position);
  void use_slot(Entity handle) noexcept;

  const Document& document_;
  JsonContents& contents_;
  Budget& budget_;
  std::vector<Entry> entries_;
  std::unordered_map<std::uint32_t, std::size_t> by_slot_;
  std::uint64_t slot_count_ = 0;
  std::uint32_t last_generation_ = 0;
};

} // namespace muster::detail
