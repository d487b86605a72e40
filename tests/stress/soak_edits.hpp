#pragma once

// Random structural calls, through a World, Commands or ParallelCommands. A queue is applied in
// call order, so the model takes each call when it is made.

#include "soak_state.hpp"

namespace soak {

template <class Target> class Edits {
public:
  Edits(State& state, Target& target, bool queued)
      : state_(state), model_(state.model), target_(target), queued_(queued) {}

  /// `crowded` says that destroys should outnumber spawns.
  void make_one(bool crowded) {
    entity_ = state_.pick();
    other_ = model_.if_alive(state_.pick());
    thing_ = model_.find(entity_);
    value_ = static_cast<int>(state_.below(1000));
    const unsigned choice = state_.below(100);
    if (choice < (crowded ? 2U : 12U)) {
      spawn();
    } else if (choice < 15) {
      model_.destroy(entity_);
      target_.destroy(entity_);
    } else if (thing_ == nullptr) {
      edit_the_dead();
    } else if (choice < 25) {
      edit_several(choice % 5);
    } else if (choice < 29) {
      const std::string text(static_cast<std::size_t>(value_ % 4), 'n');
      model_.label(*thing_, text);
      target_.set_name(entity_, text);
    } else if (choice < 75) {
      edit_value(static_cast<Sort>(state_.below(mana + 1)), choice % 6);
    } else if (choice < 82) {
      edit_entity(choice - 75);
    } else if (other_) {
      edit_link(choice % 6);
    }
  }

private:
  static constexpr bool has_handles = !std::same_as<Target, ParallelCommands>;

  Thing& welcome(Entity made) {
    require(!model_.things.contains(made));
    state_.handles.push_back(made);
    return model_.things[made];
  }

  void spawn() {
    if constexpr (has_handles) {
      const World& world = state_.world;
      const bool many = value_ % 16 == 0;
      for (const Entity made :
           many ? target_.spawn_many(state_.below(20), Plain{value_}, Flag{value_})
                : std::vector{target_.spawn(Plain{value_}, make<Text>(world, value_, {}),
                                            make<Split>(world, value_, {}))}) {
        Thing& thing = welcome(made);
        thing.values[plain] = thing.values[many ? flag : text] = thing.values[many ? flag : split] =
            value_;
      }
    }
  }

  void edit_the_dead() {
    if (model_.things.erase(entity_) != 0) {
      target_.template remove<Kept>(entity_);
      return;
    }
    std::optional<Errc> code;
    try {
      target_.set(entity_, Plain{value_});
    } catch (const Error& error) {
      code = error.code();
    }
    require(queued_ ? !code : code == Errc::dead_entity);
  }

  void edit_value(Sort sort, unsigned verb) {
    if (verb < 2) {
      sort == mana ? target_.set(entity_, RuntimeValue(state_.mana_type).set("value", value_))
                   : with_type(sort, [&]<class T>() {
                       target_.set(entity_, make<T>(state_.world, value_, other_));
                     });
      model_.set(*thing_, sort, value_);
      thing_->target = sort == aim ? other_ : thing_->target;
    } else if (verb == 2) {
      sort == mana ? target_.add(entity_, state_.mana_type)
                   : with_type(sort, [&]<class T>() { target_.template add<T>(entity_); });
      thing_->target = sort == aim && !thing_->has(aim) ? Entity{} : thing_->target;
      thing_->has(sort) ? void() : model_.set(*thing_, sort, 0);
    } else if (verb < 5) {
      sort == mana ? target_.remove(entity_, state_.mana_type)
                   : with_type(sort, [&]<class T>() { target_.template remove<T>(entity_); });
      model_.erase(*thing_, sort);
    } else if (sort != mana && thing_->has(sort)) {
      thing_->disabled[sort] = value_ % 3 == 0;
      with_type(sort,
                [&]<class T>() { target_.template enable<T>(entity_, !thing_->disabled[sort]); });
    }
  }

  void edit_several(unsigned verb) {
    const World& world = state_.world;
    const auto each = [&](std::initializer_list<Sort> named, auto edit) {
      std::ranges::for_each(named, edit);
    };
    const auto set = [&](Sort sort) { model_.set(*thing_, sort, value_); };
    const auto erase = [&](Sort sort) { model_.erase(*thing_, sort); };
    if (verb == 0) {
      target_.set(entity_, Plain{value_}, Scratch{value_});
      each({plain, scratch}, set);
    } else if (verb == 1) {
      target_.set(entity_, make<Text>(world, value_, {}), Busy{}, make<Split>(world, value_, {}),
                  Aim{value_, other_});
      each({text, busy, split, aim}, set);
      thing_->target = other_;
    } else if (verb == 2) {
      target_.template add<Idle, Kept, Plain>(entity_);
      each({idle, kept, plain},
           [&](Sort sort) { thing_->has(sort) ? void() : model_.set(*thing_, sort, 0); });
    } else if (verb == 3) {
      target_.template remove<Text, Split, Flag, Aim>(entity_);
      each({text, split, flag, aim}, erase);
    } else {
      target_.template remove<Kept, ChildOf, Plain>(entity_);
      each({kept, plain}, erase);
      model_.adopt(entity_, {});
    }
  }

  void edit_entity(unsigned verb) {
    if (verb < 4 && value_ % 2 == 0) {
      for (const Entity below : model_.tree(entity_)) {
        model_.things.at(below).enabled = verb != 0;
      }
      target_.enable_tree(entity_, verb != 0);
    } else if (verb < 4) {
      thing_->enabled = verb != 0;
      target_.enable(entity_, thing_->enabled);
    } else if (verb == 4 && value_ % 4 == 0) {
      model_.doomed.push_back(entity_);
      target_.destroy_later(entity_);
    } else if (verb == 4 && value_ % 16 == 1) {
      for (const Entity below : model_.tree(entity_)) {
        model_.things.at(below).values[prefab] = 0;
      }
      target_.make_prefab(entity_);
    } else if constexpr (has_handles) {
      if (verb == 5 && value_ % 2 == 0) {
        const Entity made = target_.clone(entity_);
        welcome(made);
        model_.copy(entity_, made, thing_->parent);
      } else if (verb == 6 && value_ % 4 == 0 && !queued_) {
        instantiate();
      }
    }
  }

  void instantiate() {
    if constexpr (std::same_as<Target, World>) {
      const std::vector<Entity> originals = model_.tree(entity_);
      std::unordered_map<Entity, Entity> copies{{entity_, target_.instantiate(entity_)}};
      for (const Entity made : target_.descendants(copies.at(entity_))) {
        copies.emplace(originals.at(copies.size()), made);
      }
      const auto inside = [&](Entity entity, Entity otherwise) {
        return copies.contains(entity) ? copies.at(entity) : otherwise;
      };
      for (const Entity original : originals) {
        welcome(copies.at(original));
        Thing& thing = model_.copy(original, copies.at(original),
                                   inside(model_.things.at(original).parent, {}));
        thing.values[prefab].reset();
        thing.target = inside(thing.target, thing.target);
        thing.spouse = inside(model_.things.at(original).spouse, {});
        for (auto& like : thing.likes) {
          like.first = inside(like.first, like.first);
        }
      }
      std::vector<Entity> below(originals.begin() + 1, originals.end());
      std::ranges::sort(below, {}, [&](Entity one) { return model_.things.at(one).labelled_at; });
      for (const Entity original : below) {
        model_.label(model_.things.at(copies.at(original)), model_.things.at(original).label);
      }
    }
  }

  void edit_link(unsigned verb) {
    auto& likes = thing_->likes;
    const auto liked = std::ranges::find(likes, other_, &std::pair<Entity, int>::first);
    if (verb < 2) {
      liked != likes.end() ? void(liked->second = value_)
                           : void(likes.emplace_back(other_, value_));
      target_.link(entity_, other_, Likes{value_});
    } else if (verb == 2 && !likes.empty()) {
      const Entity first = model_.if_alive(likes.front().first);
      first ? target_.template unlink<Likes>(entity_, first) : void();
      likes.erase(likes.begin());
    } else if (verb == 3) {
      model_.wed(entity_, other_);
      target_.template link<Wed>(entity_, other_);
    } else if (verb == 4 && !model_.is_under(other_, entity_)) {
      model_.adopt(entity_, other_);
      target_.template link<ChildOf>(entity_, other_);
    } else if (verb == 5) {
      model_.adopt(entity_, {});
      target_.template remove<ChildOf>(entity_);
    }
  }

  State& state_;
  Model& model_;
  Target& target_;
  bool queued_;
  Entity entity_;
  Entity other_; ///< Alive, or null.
  Thing* thing_ = nullptr;
  int value_ = 0;
};

} // namespace soak
