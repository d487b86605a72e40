#pragma once

// Random edits of the small world. The model takes each one when it is made, queued or not.

#include "soak_routes_state.hpp"

namespace routes {

/// Structural calls, through a World or Commands.
template <class Target> class Edits {
public:
  Edits(State& state, Target& target) : state_(state), model_(state.model), target_(target) {}

  void make_one() {
    const Entity entity = state_.pick();
    const unsigned choice = state_.below(20);
    if (!entity || choice < (model_.nodes.size() < 12 ? 5U : 1U)) {
      entity&& state_.below(3) == 0 ? clone(entity) : spawn();
    } else if (choice < (model_.nodes.size() < 20 ? 2U : 5U)) {
      destroy(entity);
    } else if (choice < 10) {
      edit_part(entity, all_parts.at(1 + state_.below(all_parts.size() - 1)));
    } else if (choice < 18) {
      link(entity, state_.pick());
    } else if (choice < 19 || state_.below(4) != 0) {
      unlink(entity);
    } else {
      model_.doomed.push_back(entity);
      target_.destroy_later(entity);
    }
  }

  void destroy(Entity entity) {
    model_.destroy(entity);
    target_.destroy(entity);
  }

private:
  void spawn() {
    const int number = state_.some_value().number;
    const Entity made = target_.spawn(Tally{number});
    require(!model_.nodes.contains(made));
    model_.spawn(made, number);
  }

  /// A hook may count the original up before a queued clone's turn, so the copy's Tally is set.
  /// A hook may also destroy the copy's parent at once.
  void clone(Entity original) {
    const Entity copy = target_.clone(original);
    model_.clone(copy, original);
    if (state_.world.alive(copy)) {
      target_.set(copy, make<Tally>(*model_.nodes.at(copy).parts[tally]));
    }
  }

  void edit_part(Entity entity, Part part) {
    Value value = state_.some_value();
    const bool removes = state_.below(4) == 0;
    if (removes) {
      model_.remove(entity, part);
      with_type(part, [&]<class T>() { target_.template remove<T>(entity); });
      return;
    }
    part == gate&& model_.has(entity, part) ? void() : model_.set(entity, part, value);
    with_type(part, [&]<class T>() {
      if constexpr (std::same_as<T, Gate>) {
        target_.template add<Gate>(entity, value.number, value.target);
      } else {
        target_.set(entity, make<T>(value));
      }
    });
  }

  void link(Entity from, Entity to) {
    // The many links with values get the longest lists, and cascades stay short.
    const Relation relation = state_.one_of(std::array{child_of, child_of, child_of, owes, owes,
                                                       owes, owes, needs, wed, sees, sees, rides});
    if (from == to ||
        (relation == child_of && model_.nodes.at(from).rank <= model_.nodes.at(to).rank)) {
      return;
    }
    Value value = state_.some_value();
    model_.link(relation, from, to, value);
    with_type(relation, [&]<class R>() { target_.link(from, to, make<R>(value)); });
  }

  /// The target may be unloaded.
  void unlink(Entity from) {
    const Relation relation = state_.one_of(all_relations);
    const Entities targets = model_.nodes.at(from).list(relation, outgoing);
    if (targets.empty() || state_.below(3) == 0) {
      model_.cut_all(from, relation, outgoing);
      with_type(relation, [&]<class R>() { target_.template remove<R>(from); });
    } else {
      const Entity to = state_.one_of(targets);
      model_.cut({relation, from, to});
      with_type(relation, [&]<class R>() { target_.template unlink<R>(from, to); });
    }
  }

  State& state_;
  Model& model_;
  Target& target_;
};

/// Writes one value in place: a component, the value of a link, or a resource.
class Write {
public:
  /// With `through_kept`, it uses a reference from an earlier step where it has one.
  Write(State& state, Value value, bool through_kept)
      : state_(state), value_(value), through_kept_(through_kept) {}

  void make() {
    const unsigned choice = state_.below(5);
    choice < 2 ? to_part() : (choice < 4 ? to_link() : to_resource());
  }

private:
  template <class T, class Get> void write(Cell& cell, bool stays_in_place, Get get) {
    T* place = through_kept_ && cell.kept != nullptr ? static_cast<T*>(cell.kept) : &get();
    if constexpr (std::same_as<T, Gate>) {
      place->number = value_.number;
      place->target = value_.target;
    } else {
      *place = routes::make<T>(value_);
    }
    cell.assign(value_);
    cell.kept = stays_in_place ? place : nullptr;
  }

  void to_part() {
    const Part part = state_.one_of(std::array{aim, pin, pin, party, gate, focus, cursor});
    const Entities holders = state_.model.living(
        [&](Entity /*entity*/, const Node& node) { return node.parts[part].has_value(); });
    if (!holders.empty()) {
      const Entity entity = state_.one_of(holders);
      with_type(part, [&]<class T>() {
        write<T>(*state_.model.nodes.at(entity).parts[part], is_sparse(part),
                 [&]() -> T& { return state_.world.get_mut<T>(entity); });
      });
    }
  }

  void to_link() {
    std::vector<Link> valued;
    for (const auto& [link, cell] : state_.model.links) {
      if ((link.relation == owes || link.relation == wed || link.relation == sees) &&
          state_.model.shows(link)) {
        valued.push_back(link);
      }
    }
    if (!valued.empty()) {
      const Link link = state_.one_of(valued);
      with_type(link.relation, [&]<class R>() {
        write<R>(state_.model.links.at(link), true,
                 [&]() -> R& { return state_.world.get_mut<R>(link.from, link.to); });
      });
    }
  }

  void to_resource() {
    const Resource resource = state_.one_of(all_resources);
    Cell& cell = state_.model.resources[resource];
    if (resource == hover) {
      write<Hover>(cell, true, [&]() -> Hover& { return state_.world.resource<Hover>(); });
    } else {
      write<Goal>(cell, true, [&]() -> Goal& {
        return resource == world_goal ? state_.world.resource<Goal>()
                                      : state_.pipeline.resource<Goal>();
      });
    }
  }

  State& state_;
  Value value_;
  bool through_kept_;
};

} // namespace routes
