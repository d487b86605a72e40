// Two readers at different rates each get every event once.

#include <muster/muster.hpp>

#include <iostream>

using namespace muster;

struct Coin {
  int value;
};

int main() {
  World world;
  std::size_t jingles = 0;
  int banked = 0;
  Pipeline update{world};
  update.add("find", [](Writer<Coin> coins) { coins.emit({5}); });
  update.add("jingle", [&](Reader<Coin> coins) { jingles += coins.read().size(); });
  update.add("bank",
             [&](Reader<Coin> coins) {
               for (const Coin& coin : coins.read()) {
                 banked += coin.value;
               }
             },
             {.every = 10});

  for (int tick = 0; tick <= 20; ++tick) {
    update.run(0);
  }
  std::cout << jingles << " coins, worth " << banked << '\n';
  return jingles == 21 && banked == 105 ? 0 : 1;
}
