// A system hears of a removal after the fact, and still gets the value.

#include <muster/muster.hpp>

#include <iostream>
#include <string>

using namespace muster;

struct Sound {
  std::string file;
};

int main() {
  World world;
  const Entity bell = world.spawn(Sound{"bell.ogg"});
  const Entity drum = world.spawn(Sound{"drum.ogg"});

  int stopped = 0;
  Pipeline update{world};
  update.add("silence", [&](Removed<Sound> removed) {
    for (const auto& [entity, sound] : removed.read()) {
      std::cout << "stopping " << sound.file << '\n';
      ++stopped;
    }
  });

  world.remove<Sound>(bell);
  world.destroy(drum);
  update.run(0);
  return stopped == 2 ? 0 : 1;
}
