#include "model/property.hpp"
#include "support.hpp"

#include <muster/containers.hpp>

namespace test {
namespace {

TEST(ContainersModel, ASideTableAndItsSetHoldOneHandleForEachSlot) {
  EXPECT_TRUE(check_property([] {
    SideTable<std::string> table;
    SparseSet set;
    std::map<Entity, std::string> model;
    for (int step = 0; step < 200; ++step) {
      const Entity entity = Entity::from_bits((std::uint64_t(1 + *below(2)) << 32) + *below(9));
      const bool present = model.contains(entity);
      RC_ASSERT((table.find(entity) != nullptr ? *table.find(entity) : "") ==
                (present ? model[entity] : ""));
      if (*below(3) == 0) {
        RC_ASSERT(std::pair(table.erase(entity), set.erase(entity)) == std::pair(present, present));
        model.erase(entity);
      } else {
        RC_ASSERT(set.insert(entity) != present);
        std::erase_if(model,
                      [&](const auto& entry) { return entry.first.index() == entity.index(); });
        model[entity] = table.set(entity, std::to_string(step));
      }
      RC_ASSERT(table.size() == model.size());
      RC_ASSERT(std::ranges::equal(table.entities(), set.entities()));
    }
  }));
}

TEST(Bitset, WalksInOrderAndCombines) {
  const auto make = [](std::initializer_list<std::size_t> numbers) {
    Bitset bits;
    std::ranges::for_each(numbers, [&](std::size_t number) { bits.set(number); });
    return bits;
  };
  Bitset bits = make({1'000'000, 3, 64, 5000});
  bits.reset(64);
  bits.reset(9'000'000);
  bits |= make({7, 2'000'000});
  bits &= make({3, 7, 64, 1'000'000});
  std::vector<std::size_t> seen;
  bits.each([&](std::size_t number) { seen.push_back(number); });
  EXPECT_EQ(seen, (std::vector<std::size_t>{3, 7, 1'000'000}));
  EXPECT_TRUE(bits.count() == 3 && bits.test(7) && !bits.test(5000));
}

} // namespace
} // namespace test
