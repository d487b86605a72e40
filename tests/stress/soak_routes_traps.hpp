#pragma once

// Hooks that edit the world. Their calls are applied in call order after the script's own, so each
// hook notes what it has asked for, and the model takes the notes when the outermost call is over.

#include "soak_routes_state.hpp"

#include <functional>

namespace routes {

class Traps {
public:
  explicit Traps(State& state) : state_(state), world_(state.world), model_(state.model) {
    world_.on_add<Trap>([this](Entity /*entity*/, const Trap& value) {
      replacing_world = false; // The old world has ended, and what hooks do from here on counts.
      spring(value.number / verbs % verbs, value.target);
    });
    world_.on_remove<Trap>([this](Entity /*entity*/, const Trap& value) {
      replacing_world ? edit_in_vain(value) : spring(value.number % verbs, value.target);
    });
    world_.on_unlink<Owes>([this](Entity /*from*/, Entity to, const Owes& value) {
      replacing_world ? edit_in_vain({value.number, to}) : void();
    });
  }
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;

  /// Gives the model what the hooks have done, and says whether they have done anything.
  bool catch_up() {
    for (const std::function<void()>& note : notes_) {
      note();
    }
    return !std::exchange(notes_, {}).empty();
  }

  bool armed = true;
  bool replacing_world = false;
  Entities being_loaded; ///< Whether a hook's write to these outlasts the load is unspecified.

private:
  static constexpr int verbs = 6;

  void spring(int verb, Entity other) {
    if (!armed) {
      return;
    }
    if (verb == 0 && world_.size() < 30) {
      const Entity made = world_.spawn(Tally{500});
      notes_.emplace_back([this, made] { model_.spawn(made, 500); });
    } else if (verb == 1) {
      world_.destroy(other);
      notes_.emplace_back([this, other] { model_.destroy(other); });
    } else if (verb == 2) {
      world_.set(other, Pin{verb, other});
      notes_.emplace_back([this, verb, other] { model_.set(other, pin, {verb, other}); });
    } else if (verb == 3 && world_.has<Tally>(other) &&
               std::ranges::count(being_loaded, other) == 0) {
      ++world_.get_mut<Tally>(other).number;
      notes_.emplace_back([this, other] { model_.count_up(other); });
    }
  }

  /// A whole-world load discards all of this, so the model hears of none of it.
  void edit_in_vain(const Trap& value) {
    const Entity other = value.target;
    const int verb = value.number % verbs;
    if (verb == 0) {
      world_.link(world_.spawn(Tally{}), other, Owes{});
    } else if (verb == 1) {
      world_.destroy(other);
    } else if (verb == 2) {
      world_.set(other, Pin{verb, other});
      world_.set(other, Focus{verb, other});
    } else if (verb == 3 && world_.has<Tally>(other)) {
      ++world_.get_mut<Tally>(other).number;
      state_.written_in_vain.insert(other);
    } else if (verb == 4) {
      world_.destroy_later(other);
    } else {
      ++world_.resource<Goal>().number;
      world_.emit(Alarm{});
    }
  }

  State& state_;
  World& world_;
  Model& model_;
  std::vector<std::function<void()>> notes_;
};

} // namespace routes
