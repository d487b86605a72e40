// A fixed step, order from data flow, a system with a life, and a second pipeline that only draws.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Tree {
  float height;
};
struct Weather {
  float growth;
};

class Forester {
public:
  void prepare() { trees_ = 3; } // It might read a file.
  void initialize(Commands commands) const { commands.spawn_many(trees_, Tree{1}); }
  static void execute(Query<Tree> trees, Res<const Weather> weather, Time time) {
    trees.each([step = weather->growth * time.delta](Tree& tree) { tree.height += step; });
  }
  static void finalize(Query<const Tree> trees) {
    std::cout << trees.count() << " trees are left\n";
  }

private:
  std::size_t trees_ = 0;
};

int main() {
  World world;
  world.set_resource(Weather{0});
  Pipeline update{world, {.ordering = Ordering::data_flow, .fixed_step = 0.25}};
  update.add("grow", Forester());
  update.add("rain",
             [](Res<Weather> weather) { weather->growth = 2; }); // It writes, so it runs first.

  float drawn = 0;
  Pipeline render{world, {.flush = false}};
  render.add("draw", [&](Query<const Tree> trees) {
    trees.each([&](const Tree& tree) { drawn += tree.height; });
  });

  update.run(1.1F); // Four ticks.
  render.run(0);
  return drawn == 9 ? 0 : 1;
}
