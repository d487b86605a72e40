#pragma once

#include "relations/ref_index.hpp"
#include "resources/resource_store.hpp"

#include <muster/types/type_info.hpp>

#include <mutex>
#include <optional>

namespace muster::detail {

/// Nulls each Ref when its target dies, and knows who points at whom. It follows the Refs in the
/// declared types that have any: as components, as the values of links, and as resources.
class Refs final : public Observer {
public:
  Refs(std::pmr::memory_resource& memory, Store& store, Feed& feed)
      : memory_(memory), store_(store), feed_(feed), indexes_(&memory), sources_(&memory),
        resources_(&memory), in_resources_(memory, store.entities(), feed) {}

  /// For a type that is being declared, and whose schema has a Ref.
  void follow(Component& component);
  void unfollow(Component& component) noexcept;
  /// `saved` says that a load or rollback replaces these, apart from the transient ones.
  void follow(Resources& resources, bool saved);
  void unfollow(Resources& resources) noexcept;
  [[nodiscard]] bool empty() const noexcept { return indexes_.empty(); }

  /// See RefIndex.
  void end_tick();
  void null_dead_in_written();
  void trim();

  /// Calls `visit(holder)` for each Ref to `target`: of one component, or with null of all; and of
  /// the field at that offset, or of all. Systems that only read may ask at once.
  template <class Visit>
  void for_each_referrer(const Component* component, std::optional<std::size_t> offset,
                         Entity target, Visit visit) {
    const std::scoped_lock lock(looking_);
    for (const Box<RefIndex>& index : indexes_) {
      if (component != nullptr ? component == &index->component : !index->component.links) {
        index->catch_up();
        index->for_each_referrer(target, [&](Entity holder, std::size_t field) {
          offset.value_or(field) == field ? visit(holder) : void();
        });
      }
    }
  }

  void catch_up() override;
  void dropping(const ValueAt& value) noexcept override;
  void target_died(Entity entity) noexcept override;
  void replacing(std::span<const Entity> /*entities*/, std::size_t /*slot_count*/) override {
    catch_up();
  }
  void replaced(std::span<const Entity> entities) noexcept override;

private:
  struct Source {
    Resources* resources;
    bool saved;
    std::uint64_t version = 0; ///< That of `resources` when `resources_` was listed.
  };
  struct Resource {
    ResourceBody* body;
    const Component* type;
  };

  static Signals signals_for(const Component& component) noexcept;
  template <class Visit> void for_each_resource(Visit visit) const;
  [[nodiscard]] bool are_resources_listed() const noexcept;
  void read_resources(bool all);
  void null_dead_in_resources(bool also_saved) const noexcept;

  std::pmr::memory_resource& memory_;
  Store& store_;
  Feed& feed_;
  Vector<Box<RefIndex>> indexes_;
  Vector<Source> sources_;
  Vector<Resource> resources_; ///< The position of each is its slot as a holder in `in_resources_`.
  RefGraph in_resources_;
  bool must_list_resources_ = false;
  std::mutex looking_;
};

} // namespace muster::detail
