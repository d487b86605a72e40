#pragma once

// A small game with a type of every sort, random play, and a description of its state that uses
// nothing of the snapshot module.

#include <muster/snapshot.hpp>

#include <array>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace game {

using namespace muster;

struct Place {
  float x = 0, y = 0;
};
struct Padded {
  std::uint8_t small = 0;
  std::int64_t large = 0;
  bool flag = false;
};
enum class Mood : std::uint8_t { calm, angry };
struct Slot {
  BoundedString<7> item;
  std::optional<std::uint16_t> count;
};
struct Bag {
  std::string owner;
  std::vector<Slot> slots;
  std::array<double, 2> weights{};
  Mood mood = Mood::calm;
};
struct Heat {
  static constexpr Traits traits{.storage = Storage::bitmap};
  int degrees = 20;
};
struct Note {
  static constexpr Traits traits{.storage = Storage::sparse};
  std::string text;
  Interned kind;
};
struct Split {
  static constexpr Traits traits{.layout = Layout::fields};
  std::uint16_t narrow = 0;
  std::uint32_t wide = 0;
};
struct Aim {
  Ref target;
  Entity weak;
};
struct Asleep {};
struct Handle {
  static constexpr Traits traits{.retained = true};
  int number = 0;
};
struct Cache {
  static constexpr Traits traits{.transient = true};
  std::string text;
};
struct Likes {
  static constexpr LinkTraits link{.many = true};
  int much = 0;
};
struct Wed {
  static constexpr LinkTraits link{.symmetric = true};
};
struct Score {
  std::int32_t points = 0;
};

inline void declare_all(World& world) {
  world.declare<Place, Padded, Bag, Heat, Note, Split, Aim, Asleep, Handle, Likes, Wed, Score>();
}

inline World make_world(const WorldOptions& options = {}) {
  World world(options);
  declare_all(world);
  return world;
}

inline std::vector<Entity> everyone(World& world) {
  return world.query<IncludeDisabled>().entities();
}

inline void play_values(World& world, Entity one, Entity other, unsigned choice, int n) {
  const auto f = static_cast<float>(n);
  switch (choice) {
  case 0:
    return world.set(one, Place{f, -f / 3});
  case 1:
    return world.set(one, Padded{static_cast<std::uint8_t>(n), std::int64_t{n} << 50, n % 2 == 0});
  case 2:
    return world.set(one, Bag{std::string(static_cast<std::size_t>(n % 40), 'a'),
                              {{"rope", n}, {}},
                              {f, 0.1},
                              Mood::angry});
  case 3:
    return world.set(one, Heat{n});
  case 4:
    return world.set(
        one, Note{"note " + std::to_string(n), world.strings().intern(std::to_string(n % 5))});
  case 5:
    return world.set(one, Split{static_cast<std::uint16_t>(n), 7});
  case 6:
    return world.set(one, Aim{other, other});
  case 7:
    return world.add<Asleep>(one);
  case 8:
    return world.set(one, Handle{n});
  case 9:
    return world.set(one, Cache{std::string(30, 'c')});
  case 10:
    return world.remove<Place>(one);
  case 11:
    return world.remove<Bag>(one);
  case 12:
    return world.remove<Heat>(one);
  case 13:
    return world.remove<Note>(one);
  case 14:
    return world.enable(one, n % 2 == 0);
  case 15:
    return world.has<Heat>(one) ? world.enable<Heat>(one, n % 2 == 0) : void();
  case 16:
    return world.has<Place>(one) ? world.enable<Place>(one, n % 2 == 0) : void();
  case 17:
    return world.link(one, other, Likes{n});
  case 18:
    return world.link<Wed>(one, other);
  case 19: // A clone may have a lower index than its parent.
    return one.index() > other.index() && std::ranges::count(world.ancestors(other), one) == 0
               ? world.link<ChildOf>(one, other)
               : void();
  case 20:
    return world.remove<Likes>(one);
  case 21:
    return world.destroy_later(one);
  case 22:
    return void(world.clone(one));
  default:
    return world.destroy(one);
  }
}

/// What it does depends on the seed and on the state of the world, order and handles included.
inline void play(World& world, unsigned seed, int steps) {
  std::minstd_rand random(seed + 1);
  for (; steps > 0; --steps) {
    const std::vector<Entity> all = everyone(world);
    const auto choice = static_cast<unsigned>(random() % 38);
    const auto n = static_cast<int>(random() % 1000);
    if (all.empty() || choice >= 34) {
      world.spawn_many(choice == 37 ? static_cast<std::size_t>(n % 90) : 1,
                       Place{static_cast<float>(n), 1});
    } else if (choice == 33) {
      world.query<Place>().each([count = 0.0F](Place& place) mutable { place.x += count += 1; });
    } else if (choice == 32) {
      world.query<Unmarked<Split>>().each([](Split& split) { ++split.wide; });
    } else if (choice == 31) {
      n % 4 == 0 ? void(world.compact({.min_bytes = 0, .strings = true})) : world.flush();
    } else if (choice == 30) {
      world.query<With<Handle>, Without<Place>>().remove_all<Handle>();
    } else if (choice == 29) {
      world.set_resource(Score{n}, n % 2 == 0 ? "" : "best");
    } else {
      const Entity one = all[random() % all.size()];
      play_values(world, one, all[random() % all.size()], choice, n);
    }
  }
}

inline void describe_values(World& world, Entity entity, std::ostream& out) {
  if (const auto* place = world.try_get<Place>(entity)) {
    out << " place " << place->x << ' ' << place->y << world.enabled<Place>(entity);
  }
  if (const auto* padded = world.try_get<Padded>(entity)) {
    out << " padded " << int{padded->small} << ' ' << padded->large << padded->flag;
  }
  if (const auto* bag = world.try_get<Bag>(entity)) {
    out << " bag " << bag->owner << bag->weights[0] << bag->weights[1]
        << static_cast<int>(bag->mood);
    for (const Slot& slot : bag->slots) {
      out << '[' << slot.item.view() << slot.count.value_or(9999) << ']';
    }
  }
  if (const auto* heat = world.try_get<Heat>(entity)) {
    out << " heat " << heat->degrees << world.enabled<Heat>(entity);
  }
  if (const auto* note = world.try_get<Note>(entity)) {
    out << ' ' << note->text << ' ' << world.strings().text(note->kind);
  }
  if (world.has<Split>(entity)) {
    out << " split " << world.get<Split>(entity).narrow << ' ' << world.get<Split>(entity).wide;
  }
  if (const auto* aim = world.try_get<Aim>(entity)) {
    out << " aim " << Entity(aim->target).bits() << ' ' << aim->target.previous().bits() << ' '
        << aim->weak.bits();
  }
  out << (world.has<Asleep>(entity) ? " asleep" : "");
}

/// In row order.
inline std::string describe(World& world) {
  std::ostringstream out;
  out << std::hexfloat << world.size() << '\n';
  for (const Entity entity : everyone(world)) {
    out << entity.index() << 'v' << entity.generation() << (world.enabled(entity) ? "" : " off");
    describe_values(world, entity, out);
    for (const auto& list : {world.targets<Likes>(entity), world.sources<Likes>(entity),
                             world.targets<Wed>(entity), world.targets<ChildOf>(entity),
                             world.sources<ChildOf>(entity), world.referrers(entity)}) {
      out << " |";
      for (const Entity other : list) {
        out << ' ' << other.bits()
            << (world.has<Likes>(entity, other) ? world.get<Likes>(entity, other).much : -1);
      }
    }
    out << '\n';
  }
  world.query<const Handle, IncludeDisabled>().each([&](Entity entity, const Handle& handle) {
    out << entity.bits() << '=' << handle.number << ' ';
  });
  for (const char* name : {"", "best"}) {
    out << (world.has_resource<Score>(name) ? world.resource<Score>(name).points : -1) << ' ';
  }
  return out.str();
}

inline World played(unsigned seed, int steps = 300) {
  World world = make_world();
  play(world, seed, steps);
  return world;
}

} // namespace game
