#include "snapshot/merge.hpp"

#include "schema/handle_fields.hpp"
#include "snapshot/capture.hpp"
#include "snapshot/migrate.hpp"
#include "snapshot/restore.hpp"
#include "snapshot/validate.hpp"
#include "world/apply.hpp"
#include "world/destruction.hpp"
#include "world/linking.hpp"
#include "world/observed.hpp"

namespace muster::detail {

namespace {

class Merger {
public:
  Merger(WorldState& state, Image& image, bool as_new)
      : state_(state), image_(image), as_new_(as_new) {
    std::erase_if(image.tables, [](const Image::Table& table) { return table.remnants; });
    if (image.content == Image::Content::world) {
      image.resources.clear(); // Copies of its entities are wanted, and no more.
    }
    image.for_each_row(
        [&](const Image::Table& table, std::size_t row) { saved_.push_back(table.entities[row]); });
  }

  EntityMap run(Budget& budget) {
    made_.reserve(saved_.size());
    OnExit undo([&] {
      std::for_each(made_.rbegin(), made_.rend(), [&](Entity entity) { unmake(state_, entity); });
    });
    std::vector<std::pair<Entity, Entity>> pairs;
    pairs.reserve(saved_.size());
    as_new_ ? state_.directory.entities.reserve(saved_.size()) : take_slots(budget);
    for (const Entity entity : saved_) {
      pairs.emplace_back(entity,
                         as_new_ ? made_.emplace_back(state_.directory.entities.issue()) : entity);
    }
    std::ranges::sort(pairs);
    map_ = SnapshotAccess::make_map(image_, &pairs);
    if (as_new_) {
      image_.for_each_value(
          [](const ImageType& image_type) {
            return may_hold(image_type.type.schema(), ValueKind::entity) ||
                   may_hold(image_type.type.schema(), ValueKind::ref);
          },
          [&](const ImageType& image_type, const void* value) {
            remap_handles(image_type.type.schema(), const_cast<void*>(value),
                          [&](Entity entity) { return map_[entity]; });
          });
    }
    NewResources resources;
    resources.plan(state_, image_, true);
    image_.for_each_row(
        [&](const Image::Table& table, std::size_t row) { clear_if_alive(table, row); });
    std::ranges::for_each(image_.tables, [&](const Image::Table& table) { place_table(table); });
    std::ranges::for_each(image_.links, [&](const Image::Links& links) { make_links(links); });
    image_.for_each_row(
        [&](const Image::Table& table, std::size_t row) { set_switches(table, row); });
    for (const Entity entity : image_.doomed) {
      map_[entity] ? state_.doomed.push_back(map_[entity]) : void();
    }
    undo.dismiss();
    resources.put();
    state_.hooks.run_due(state_.timing.error);
    return std::move(map_);
  }

private:
  void take_slots(Budget& budget) {
    EntityIndex& index = state_.directory.entities;
    std::vector<Entity> returning;
    std::size_t slot_count = index.slot_count();
    for (const Entity entity : saved_) {
      if (!index.can_bring_back(entity)) {
        reject("the slot of " + describe(entity) +
               " has another owner; load with as_new, or keep the slots with unload or load_ids");
      }
      slot_count = std::max<std::size_t>(slot_count, entity.index() + 1);
      index.locate(entity).alive() ? void() : returning.push_back(entity);
    }
    budget.spend(slot_count - index.slot_count(), 64);
    std::vector<Entity> sorted = saved_;
    std::ranges::sort(sorted);
    for (Image::Links& links : image_.links) {
      if (links.image_type->key->link->traits.acyclic) {
        require_acyclic(links, links.image_type->component->links.get(), sorted);
      }
    }
    state_.watches.expect_returns();
    index.bring_back(returning);
    made_ = std::move(returning);
  }

  // An entity that is alive loses what the save does not give it. Hooks wait for no other entity.
  void clear_if_alive(const Image::Table& table, std::size_t row) {
    const Entity entity = map_[table.entities[row]];
    if (!state_.directory.entities.locate(entity).placed()) {
      return;
    }
    std::vector<Component*> leaving;
    for_each_value(state_.store.row_of(entity), [&](const Column& column) {
      const bool given = std::ranges::any_of(table.columns, [&](const Image::Column& other) {
        return other.image_type->component == column.component && other.held.test(row);
      });
      if (is_saved(*column.component) && (!given || column.component->links)) {
        leaving.push_back(column.component);
      }
    });
    for (Component* component : leaving) {
      component->links ? unlink_all(state_, *component, entity, Graph::from)
                       : remove_component(state_, entity, *component);
    }
  }

  void place_table(const Image::Table& table) {
    Bundle bundle(state_.memory);
    bundle.archetype = &archetype_for(state_, table);
    std::vector<Value> values;
    table.live.for_each([&](std::size_t row) {
      const Entity entity = map_[table.entities[row]];
      bundle.parts.clear();
      values.clear();
      for (const Image::Column& column : table.columns) {
        if (Component& component = *column.image_type->component;
            column.held.test(row) && !component.links) {
          bundle.parts.push_back(
              {&component, component.in_table(),
               static_cast<std::uint32_t>(bundle.archetype->position_of(component))});
          values.push_back({component.info.move, const_cast<std::byte*>(column.at(row))});
        }
      }
      bundle.all_in_table = false;
      if (state_.directory.entities.locate(entity).reserved()) {
        place_observed(state_, entity, [&] { place(state_.store, entity, bundle, values.data()); });
        return;
      }
      for (std::size_t at = 0; at < values.size(); ++at) {
        put(state_, entity, *bundle.parts[at].component, values[at], true);
      }
    });
  }

  void make_links(const Image::Links& links) {
    Component& type = *links.image_type->component;
    const LinkTraits& traits = type.info.link->traits;
    // An entity outside the save keeps a single link that it has made since.
    const auto end_for = [&](Entity saved, bool holds_link) {
      const bool usable = !as_new_ && state_.directory.entities.locate(saved).alive() &&
                          (!holds_link || traits.many || !type.links->first_target(saved));
      return map_[saved] ? map_[saved] : (usable ? saved : Entity{});
    };
    for (std::size_t at = 0; at < links.ends.size(); ++at) {
      const Entity from = end_for(links.ends[at][0], true);
      const Entity to = end_for(links.ends[at][1], traits.symmetric);
      if (from && to) {
        link(state_, type, from, to,
             {links.image_type->value_info().move,
              const_cast<std::byte*>(links.values.at(at, *links.image_type))},
             true);
      }
    }
  }

  void set_switches(const Image::Table& table, std::size_t row) {
    const Entity entity = map_[table.entities[row]];
    const Row place = state_.store.row_of(entity);
    if (table.disabled.test(row) != place.chunk->disabled.test(place.index)) {
      switch_to(state_, entity, nullptr, !table.disabled.test(row));
    }
    for (const Image::Column& column : table.columns) {
      const Column* cells = column.image_type->component->columns.find(place.chunk->id);
      if (cells != nullptr && cells->holds(place.index) &&
          cells->is_disabled(place.index) != column.disabled.test(row)) {
        switch_to(state_, entity, column.image_type->component, !column.disabled.test(row));
      }
    }
  }

  WorldState& state_;
  Image& image_;
  bool as_new_;
  std::vector<Entity> saved_;
  std::vector<Entity> made_;
  EntityMap map_;
};

} // namespace

EntityMap load_image(WorldState& state, Image& image, const LoadOptions& options, Budget& budget) {
  if (image.content == Image::Content::ids) {
    reject("the save holds ids alone; use load_ids");
  }
  migrate(image, budget);
  const EntityIndex::Copy handles = validate(image, budget);
  bind(state, image);
  require_allowed(state, image);
  if (image.content == Image::Content::entities || options.as_new) {
    return Merger(state, image, options.as_new).run(budget);
  }
  EntityMap map = SnapshotAccess::make_map(image, nullptr);
  Restorer().restore(state, image, handles, nullptr);
  return map;
}

} // namespace muster::detail
