#pragma once

#include "base/memory.hpp"

#include <muster/base/entity.hpp>
#include <muster/base/type_id.hpp>

#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

namespace muster::detail {

/// Finds the earliest named entity by its parent and its name. A name of up to 15 bytes lies in
/// the table itself, so a look-up reads one cache line. The entities that share a parent and a name
/// form a pairing heap, whose root is the one in the table.
class NameIndex {
public:
  /// Gives the name of an entity that is in the index.
  class Texts {
  public:
    [[nodiscard]] virtual std::string_view text_of(Entity entity) const noexcept = 0;

  protected:
    ~Texts() = default;
  };

  NameIndex(std::pmr::memory_resource& memory, const Texts& texts)
      : texts_(texts), slots_(&memory), nodes_(&memory), node_by_slot_(&memory), ranks_(&memory) {}

  [[nodiscard]] MUSTER_INLINE Entity find(Entity parent, std::string_view text) const noexcept {
    return slots_.empty() ? Entity{} : slots_[place_of(key_of(parent, text), text)].first;
  }
  [[nodiscard]] bool contains(Entity entity) const noexcept { return node_of(entity) != 0; }
  /// Zero if the index is empty.
  [[nodiscard]] std::uint64_t highest_rank() noexcept;

  /// The entity must not be in the index. If this fails, nothing has changed.
  void insert(Entity entity, Entity parent, std::string_view text, std::uint64_t rank);
  // These do nothing for an entity that is not in the index.
  void erase(Entity entity) noexcept;
  void set_parent(Entity entity, Entity parent) noexcept;
  void clear() noexcept;

private:
  using Number = std::uint32_t; ///< Of a node. Zero is none.

  struct Key {
    friend bool operator==(const Key&, const Key&) = default;

    Entity parent;
    std::uint64_t start = 0; ///< The first bytes of a short name, or the hash of a long one.
    std::uint64_t rest = 0;  ///< The other bytes and the length, or `long_name`.
  };
  struct alignas(32) Slot {
    Key key;
    Entity first; ///< It is null in a free slot.
  };
  struct Node {
    Key key;
    Entity entity;
    std::uint64_t rank = 0;
    Number child = 0;
    Number next = 0;     ///< Its sibling, or the next free node.
    Number previous = 0; ///< Its sibling, or for a first child its parent.
  };
  using Ranked = std::pair<std::uint64_t, Entity>;

  static constexpr std::uint64_t long_name = UINT64_MAX;

  template <class Number> static std::uint64_t load(const char* bytes) noexcept {
    Number number = 0;
    std::memcpy(&number, bytes, sizeof(number));
    return number;
  }
  // The loads overlap, so that each length takes two or three and none reads past the end.
  MUSTER_INLINE static Key key_of(Entity parent, std::string_view text) noexcept {
    const char* const first = text.data();
    const std::size_t size = text.size();
    const std::uint64_t length = std::uint64_t{size} << 56;
    if (size > 15) {
      return {parent, hash_text(text), long_name};
    }
    if (size >= 8) {
      const std::uint64_t last = load<std::uint64_t>(first + size - 8);
      return {parent, load<std::uint64_t>(first),
              length | ((std::endian::native == std::endian::little ? last : last << 8) >> 8)};
    }
    if (size >= 4) {
      return {parent, load<std::uint32_t>(first), length | load<std::uint32_t>(first + size - 4)};
    }
    return size == 0
               ? Key{parent}
               : Key{parent,
                     load<std::uint8_t>(first) | (load<std::uint8_t>(first + (size / 2)) << 8),
                     length | load<std::uint8_t>(first + size - 1)};
  }
  [[nodiscard]] MUSTER_INLINE std::size_t home_of(const Key& key) const noexcept {
    const std::uint64_t hash = mix_hash(mix_hash(key.start, key.rest), key.parent.bits());
    return static_cast<std::size_t>(hash >> 32) & (slots_.size() - 1);
  }
  /// The slot that has the key, or else the free one where it belongs.
  [[nodiscard]] MUSTER_INLINE std::size_t place_of(const Key& key,
                                                   std::string_view text) const noexcept {
    std::size_t at = home_of(key);
    while (slots_[at].first &&
           (slots_[at].key != key ||
            (key.rest == long_name && texts_.text_of(slots_[at].first) != text))) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  [[nodiscard]] Number node_of(Entity entity) const noexcept;
  void make_room(Entity entity);
  void attach(Number number, std::string_view text) noexcept;
  void detach(Number number) noexcept;
  void free_slot(std::size_t at) noexcept;
  Number meld(Number one, Number other) noexcept;
  Number meld_siblings(Number first) noexcept;

  const Texts& texts_;
  Vector<Slot> slots_; ///< A power of two, and at least twice the number of nodes in use.
  Vector<Node> nodes_;
  Vector<Number> node_by_slot_;
  Vector<Ranked> ranks_; ///< A heap, highest first. An entry is dropped when it is found stale.
  Number free_ = 0;
  std::size_t count_ = 0;
};

} // namespace muster::detail
