// An observer that the engine has never heard of must be able to follow every route by which a
// world changes.

#include "edits/mirror.hpp"
#include "support.hpp"

#include <muster/json.hpp>
#include <muster/snapshot.hpp>

#include <random>

namespace test::mirror {

struct Mass {
  int value = 0;
};
struct Heat {
  static constexpr Traits traits{.storage = Storage::bitmap};
  int value = 0;
};
struct Cargo {
  static constexpr Traits traits{.storage = Storage::sparse};
  int value = 0;
};
struct Score {
  static constexpr Traits traits{.retained = true};
  int value = 0;
};
struct Glow {
  static constexpr Traits traits{.storage = Storage::bitmap, .transient = true};
  int value = 0;
};
struct Wet {};
struct Dry {};
struct Friend {
  static constexpr LinkTraits link{.many = true, .symmetric = true};
};
struct Sees {
  static constexpr Traits traits{.transient = true};
  static constexpr LinkTraits link{};
};

namespace {

template <class... Ts> struct Types {
  static void for_each(auto visit) { (visit(Ts{}), ...); }
};
using Valued = Types<Mass, Heat, Cargo, Score, Glow>;
using Parts = Types<Mass, Heat, Cargo, Score, Glow, Wet, Dry>;
using Links = Types<ChildOf, Friend, Sees>;

class Script {
public:
  explicit Script(unsigned seed) : random_(seed) {
    world_.declare<Mass, Heat, Cargo, Score, Glow, Wet, Dry, Friend, Sees>();
    world_.exclusive<Wet, Dry>();
    pipeline_.add("serial", [this](Commands commands) { edit_often(commands); });
    pipeline_.add("parallel", [](Query<Mass> bodies, ParallelCommands commands) {
      bodies.par_each([commands](Entity entity, Mass& mass) {
        ++mass.value % 3 == 0 ? commands.set(entity, Heat{mass.value}) : void();
      });
    });
  }

  /// Returns the number of the route that it took.
  unsigned step() {
    const unsigned route = below(12);
    if (const auto error = error_of([&] { route < 8 ? edit_by(route) : save_or_restore(); })) {
      const std::set usual{Errc::cycle, Errc::missing_component, Errc::dead_entity};
      EXPECT_TRUE(usual.contains(error->code())) << error->what();
    }
    return route;
  }

  /// Asks the world by its public calls.
  Picture truth() {
    Picture picture;
    for (const Entity entity : living()) {
      Picture::Thing& thing = picture.things[entity];
      thing.enabled = world_.enabled(entity);
      const auto copy = [&]<class T>(T /*type*/) {
        if (world_.has<T>(entity)) {
          Picture::Part& part = thing.parts[&detail::component_info<T>];
          part.enabled = world_.enabled<T>(entity);
          if constexpr (!std::is_empty_v<T>) {
            part.value = world_.get<T>(entity).value;
          }
        }
      };
      Parts::for_each(copy);
      copy(Prefab{});
      Links::for_each([&]<class R>(R /*type*/) {
        for (const Entity to : world_.targets<R>(entity)) {
          thing.links.emplace(&detail::component_info<detail::Linked<R>>, to);
        }
      });
    }
    return picture;
  }

  const Picture& mirrored() { return mirror_.picture(); }

private:
  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
  int number() { return static_cast<int>(below(1000)); }

  Entities living() {
    Entities all = world_.query<IncludeDisabled>().entities();
    std::ranges::copy(world_.query<With<Prefab>, IncludeDisabled>().entities(),
                      std::back_inserter(all));
    return all;
  }
  Entity some_entity() {
    const Entities all = living();
    return all.empty() ? Entity{} : all[below(all.size())];
  }
  template <class List> void with_one_of(List /*types*/, auto visit) {
    unsigned count = 0;
    List::for_each([&](auto /*type*/) { ++count; });
    unsigned left = below(count);
    List::for_each([&](auto type) { left-- == 0 ? visit(type) : void(); });
  }

  void edit(auto& edits) {
    const Entity entity = some_entity();
    const Entity other = some_entity();
    switch (entity ? below(world_.size() < 25 ? 16 : 12) : 15) {
    case 0:
    case 1:
      return with_one_of(Valued{}, [&]<class T>(T /*type*/) { edits.set(entity, T{number()}); });
    case 2:
      return with_one_of(Parts{}, [&]<class T>(T /*type*/) { edits.template add<T>(entity); });
    case 3:
      return with_one_of(Parts{}, [&]<class T>(T /*type*/) { edits.template remove<T>(entity); });
    case 4:
      return with_one_of(
          Parts{}, [&]<class T>(T /*type*/) { edits.template enable<T>(entity, below(2) == 0); });
    case 5:
      return edits.enable(entity, below(3) != 0);
    case 6:
    case 7:
      return with_one_of(Links{},
                         [&]<class R>(R /*type*/) { edits.template link<R>(entity, other); });
    case 8:
      return with_one_of(Links{}, [&]<class R>(R /*type*/) {
        below(2) == 0 ? edits.template remove<R>(entity)
                      : edits.template unlink<R>(entity, world_.target<ChildOf>(entity));
      });
    case 9:
      return edits.destroy(entity);
    case 10:
      return edits.destroy_later(entity);
    case 11:
      return below(8) == 0 ? edits.make_prefab(entity) : void();
    case 12:
      return void(edits.clone(entity));
    case 13:
      return void(edits.instantiate(entity));
    case 14:
      return void(edits.spawn_many(3, Mass{number()}, Wet{}));
    default:
      return void(edits.spawn(Mass{number()}, Heat{number()}));
    }
  }

  void edit_often(auto& edits) {
    for (int count = 0; count < 5; ++count) {
      edit(edits);
    }
  }

  void edit_in_bulk() {
    const auto wet = world_.query<With<Wet>>();
    switch (below(8)) {
    case 0:
      return wet.add_all<Dry>();
    case 1:
      return below(4) == 0 ? wet.destroy_all() : void();
    case 2:
      return with_one_of(Parts{}, [&]<class T>(T /*type*/) { wet.remove_all<T>(); });
    case 3:
      return with_one_of(Parts{}, [&]<class T>(T /*type*/) { wet.enable_all<T>(below(2) == 0); });
    default:
      return with_one_of(Valued{}, [&]<class T>(T /*type*/) { wet.set_all(T{number()}); });
    }
  }

  void edit_by(unsigned route) {
    switch (route) {
    case 0:
      return in_loop(world_, [&] { edit_often(world_); });
    case 1:
      return pipeline_.run(0);
    case 2:
      return edit_in_bulk();
    case 3:
      return with_one_of(Valued{}, [&]<class T>(T /*type*/) {
        below(2) == 0 ? world_.query<Unmarked<T>>().each([](T& part) { ++part.value; })
                      : void(world_.get_mut<T>(some_entity()).value = number());
      });
    case 4:
      return below(40) == 0 ? world_.clear() : void(world_.compact());
    default:
      return edit(world_);
    }
  }

  void save_or_restore() {
    switch (below(10)) {
    case 0:
      checkpoint(world_, point_);
      whole_ = save(world_);
      json_ = save_json(world_);
      return;
    case 1:
    case 2:
    case 3:
      return whole_.empty() ? void() : rollback(world_, point_);
    case 4:
      return whole_.empty() ? void() : void(*load(world_, whole_));
    case 5:
      return whole_.empty() ? void() : void(*load_json(world_, json_));
    default:
      return stream(some_entity());
    }
  }

  void stream(Entity entity) {
    if (!entity) {
      return;
    }
    const Entities region{entity};
    const auto bytes = save(world_, region);
    const unsigned way = below(3);
    way == 0 ? unload(world_, region) : world_.set(entity, Cargo{number()});
    EXPECT_TRUE(mirrored() == truth());
    EXPECT_TRUE(load(world_, bytes, {.as_new = way == 1}));
  }

  std::mt19937 random_;
  World world_;
  Mirror mirror_{detail::host_of(detail::Handles::core(world_)),
                 {&detail::component_info<Mass>, &detail::component_info<Heat>,
                  &detail::component_info<Cargo>, &detail::component_info<Score>,
                  &detail::component_info<Glow>}};
  Pipeline pipeline_{world_};
  Checkpoint point_;
  std::vector<std::byte> whole_;
  std::string json_;
};

TEST(Feed, LetsANewObserverMirrorAWorldThroughEveryRoute) {
  std::size_t entities_compared = 0;
  for (unsigned seed = 1; seed <= 8; ++seed) {
    Script script(seed);
    for (int step = 0; step < 600; ++step) {
      const unsigned route = script.step();
      const Picture truth = script.truth();
      ASSERT_TRUE(script.mirrored() == truth)
          << "seed " << seed << ", step " << step << ", route " << route;
      entities_compared += truth.things.size();
    }
  }
  EXPECT_GT(entities_compared, 20'000U);
}

} // namespace
} // namespace test::mirror
