#include "world/destruction.hpp"

#include "storage/rows.hpp"
#include "world/linking.hpp"
#include "world/observed.hpp"

#include <muster/world/query_support.hpp>

#include <unordered_map>

namespace muster::detail {

namespace {

bool is_retained(const Component& component) { return component.info.retained; }

std::size_t count_retained(Row row) noexcept {
  std::size_t count = 0;
  for_each_value(row,
                 [&](const Column& column) { count += is_retained(*column.component) ? 1U : 0U; });
  return count;
}

void part_with(WorldState& state, Entity entity, const Component& component) noexcept {
  if (component.observers != 0) {
    state.refs.forget(component, entity);
    state.removals.send(component, entity,
                        whole_value(state.directory.entities, component, entity).get(),
                        state.timing.error);
    state.has_queued_work = state.has_queued_work || static_cast<bool>(state.timing.error);
  }
}

void destroy_placed(WorldState& state, Entity entity, Retained retained, bool unloading = false) {
  Store& store = state.store;
  const Row row = store.row_of(entity);
  const bool lingers = retained == Retained::stay && count_retained(row) != 0;
  const auto for_each_leaving = [&](auto visit) {
    for_each_value(row, [&](const Column& column) {
      if (column.component->observers != 0 && !(lingers && is_retained(*column.component))) {
        visit(*column.component);
      }
    });
  };
  std::optional<RowMove> move;
  if (lingers) {
    move.emplace(row, store.free_row(store.remnant_of(*row.chunk->archetype)), is_retained);
  }
  const auto prepare = [&] {
    for_each_leaving([&](const Component& component) { state.removals.reserve(component); });
    state.refs.catch_up();
    state.watches.reserve(1);
  };
  if (state.hooks.active()) {
    prepare();
    state.hooks.run_removals(entity, state.timing.error, for_each_leaving);
  }
  for_each_link_type(store, [&](Component& type) { unlink_all(state, type, entity, Graph::to); });
  announce_unlinks(state, entity);
  prepare();

  const Observed edit(state, entity, nullptr);
  if (move) {
    move->move_values();
  }
  drop_links_from(state, entity);
  for_each_leaving([&](const Component& component) { part_with(state, entity, component); });
  if (move) {
    move->to().chunk->enable_all_of(move->to().index);
    store.entities().count_as_remnant();
    move->finish(store);
  } else if (unloading) {
    store.entities().unload(entity);
    end_row(store, row);
  } else {
    destroy(store, entity);
  }
  if (!unloading) {
    state.refs.lose(entity);
  }
  edit.end();
}

void destroy_one(WorldState& state, Entity entity, Retained retained) {
  if (state.directory.entities.locate(entity).reserved()) {
    state.refs.catch_up();
    state.directory.entities.release(entity);
    state.refs.lose(entity);
  } else {
    destroy_placed(state, entity, retained);
  }
}

/// Lists an entity and all that die with it, each after its own sources. It keeps its own stack,
/// as a chain may be millions long.
class Cascade {
public:
  Cascade(const Store& store, std::pmr::memory_resource& scratch)
      : doomed(&scratch), types_(store.link_types()), path_(&scratch), seen_(&scratch) {}

  static bool spreads_over(const Component& type, Entity entity) noexcept {
    return type.info.link->traits.on_target_destroyed == OnDestroy::destroy &&
           type.links->list(entity, Graph::to).size != 0;
  }

  void gather(Entity root) {
    enter(root);
    while (!path_.empty()) {
      Step& step = path_.back();
      if (step.edge != 0) {
        const Graph::Edge& edge = (*types_[step.next_type - 1]->links)[step.edge];
        step.edge = edge.next[Graph::to];
        enter(edge.ends[Graph::from]);
      } else if (step.next_type < types_.size()) {
        const Component& type = *types_[step.next_type++];
        step.edge =
            spreads_over(type, step.entity) ? type.links->list(step.entity, Graph::to).first : 0;
      } else {
        doomed.push_back(step.entity);
        path_.pop_back();
      }
    }
  }

  Vector<Entity> doomed;

private:
  struct Step {
    Entity entity;
    std::uint32_t next_type;
    Graph::Index edge;
  };

  void enter(Entity entity) {
    Word& word = seen_[entity.index() / word_bits];
    if ((std::exchange(word, word | bit_of(entity.index())) & bit_of(entity.index())) == 0) {
      path_.push_back({entity, 0, 0});
    }
  }

  const Vector<Component*>& types_;
  Vector<Step> path_;
  std::pmr::unordered_map<std::uint32_t, Word> seen_;
};

} // namespace

bool has_no_observer(const WorldState& state, const Chunk& chunk) noexcept {
  const auto unobserved = [](const Column& column) { return column.component->observers == 0; };
  return !state.hooks.watch_queries() && !state.watches.watch_everything() && state.refs.empty() &&
         state.store.link_types().empty() && std::ranges::all_of(chunk.table, unobserved) &&
         std::ranges::all_of(chunk.masked,
                             [&](const Column* column) { return unobserved(*column); });
}

void destroy_entity(WorldState& state, Entity entity, Retained retained) {
  const Location location = state.directory.entities.locate(entity);
  if (location.has_row() && goes_unnoticed(state, *state.store.row_at(location).chunk)) {
    destroy(state.store, entity, location);
    return;
  }
  if (std::ranges::none_of(state.store.link_types(), [&](const Component* type) {
        return Cascade::spreads_over(*type, entity);
      })) {
    destroy_one(state, entity, retained);
    return;
  }
  const Scratch scratch(state);
  Cascade cascade(state.store, scratch.memory());
  cascade.gather(entity);
  for (const Entity doomed : cascade.doomed) {
    destroy_one(state, doomed, retained);
    state.hooks.run_due(state.timing.error);
  }
}

void unload_entity(WorldState& state, Entity entity) {
  destroy_placed(state, entity, Retained::go, true);
}

void unmake(WorldState& state, Entity entity) noexcept {
  const Hooks::Silence silence(state.hooks);
  state.hooks.forget_due();
  FirstError second;
  if (state.directory.entities.locate(entity).alive()) {
    second.attempt([&] { destroy_entity(state, entity, Retained::go); });
  }
}

void prepare_removal(WorldState& state, Entity entity, Component& component) {
  if (component.observers != 0) {
    prepare_erase(state.store, entity, component);
    state.removals.reserve(component);
    state.watches.reserve(1);
    state.hooks.run_removals(entity, state.timing.error, [&](auto note) { note(component); });
    state.removals.reserve(component); // A hook may have read the log.
  }
}

void erase_prepared(WorldState& state, Entity entity, Component& component) {
  erase(state.store, entity, component, [&] { part_with(state, entity, component); });
}

void remove_component(WorldState& state, Entity entity, Component& component) {
  const Location location = state.directory.entities.locate(entity);
  if (location.remnant() && count_retained(state.store.row_at(location)) == 1) {
    destroy_placed(state, entity, Retained::go);
    return;
  }
  prepare_removal(state, entity, component);
  const Observed edit(state, entity, &component);
  erase_prepared(state, entity, component);
  edit.end();
}

} // namespace muster::detail
