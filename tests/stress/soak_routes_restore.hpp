#pragma once

// What a whole-world load or a rollback does to the model.

#include "soak_routes_model.hpp"

namespace routes {

class Restore {
public:
  Restore(Model& model, const Contents& saved, bool runs_hooks)
      : model_(model), before_(std::exchange(static_cast<Contents&>(model), saved)),
        hooks_(runs_hooks ? 1 : 0) {}

  void run() {
    for (auto& [entity, node] : model_.nodes) {
      for (const Part part : all_parts) {
        carry_part(entity, part, node.parts[part]);
      }
      carry_transient_lists(entity, node);
    }
    report_old_parts();
    carry_links();
    const Value goal = model_.resources[world_goal];
    model_.resources = before_.resources;
    model_.resources[world_goal].assign(goal);
    model_.null_dead_refs();
  }

private:
  [[nodiscard]] bool survives(Entity entity) const {
    return before_.alive(entity) && model_.alive(entity);
  }

  void carry_part(Entity entity, Part part, std::optional<Cell>& cell) {
    const std::optional<Cell> old =
        survives(entity) ? before_.nodes.at(entity).parts[part] : std::nullopt;
    if (is_transient(part)) {
      cell = old;
    } else if (cell) {
      const Value saved = *cell;
      cell.emplace(old.value_or(Cell())).assign(saved);
      model_.hooks.added[part] += hooks_;
      if (part == tally && (!old || old->number != saved.number)) {
        model_.changed.insert(entity);
      }
    }
  }

  void carry_transient_lists(Entity entity, Node& node) const {
    for (const Relation relation : {sees, rides}) {
      for (const Side side : {outgoing, incoming}) {
        Entities& list = node.list(relation, side);
        list = survives(entity) ? before_.nodes.at(entity).list(relation, side) : Entities();
        std::erase_if(list, [&](Entity other) { return !survives(other); });
      }
    }
  }

  void report_old_parts() {
    for (const auto& [entity, node] : before_.nodes) {
      for (const Part part : all_parts) {
        if (node.parts[part]) {
          model_.hooks.removed[part] += is_transient(part) && survives(entity) ? 0 : hooks_;
          model_.has(entity, part) ? void() : model_.note_removal(entity, part, *node.parts[part]);
        }
      }
    }
  }

  void carry_links() {
    std::erase_if(model_.links, [](const auto& pair) { return is_transient(pair.first.relation); });
    for (auto& [link, cell] : model_.links) {
      const Value saved = cell;
      cell = before_.shows(link) && model_.shows(link) ? before_.links.at(link) : Cell();
      cell.assign(saved);
      model_.hooks.linked[link.relation] +=
          model_.shows(link) ? hooks_ * Model::hooks_for(link) : 0;
    }
    for (const auto& [link, cell] : before_.links) {
      if (is_transient(link.relation) && survives(link.from) && survives(link.to)) {
        model_.links.emplace(link, cell);
      } else if (before_.shows(link)) {
        model_.hooks.unlinked[link.relation] += hooks_ * Model::hooks_for(link);
      }
    }
  }

  Model& model_;
  Contents before_;
  int hooks_; ///< It is 1 for a load and 0 for a rollback.
};

} // namespace routes
