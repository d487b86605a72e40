#include "model/property.hpp"
#include "support.hpp"

namespace test {
namespace {

using Numbers = std::vector<int>;

TEST(Events, EachReaderGetsWhatWasSentSinceItWasMadeAndCopiesShareACursor) {
  World world;
  world.emit(1);
  const Reader<int> early = world.reader<int>();
  world.emit(2);
  const Reader<int> late = world.reader<int>();
  const Reader<int> copy = late;
  world.emit(3);
  const std::span<const int> contiguous = early.read();
  EXPECT_EQ(list_of(contiguous), (Numbers{2, 3}));
  EXPECT_EQ(list_of(copy.read()), Numbers{3});
  EXPECT_TRUE(early.read().empty() && late.read().empty());
}

TEST(Events, ASystemBeforeItsWriterGetsThemInTheNextTick) {
  World world;
  Pipeline pipeline{world};
  std::vector<Numbers> before;
  std::vector<Numbers> after;
  pipeline.add("before", [&](Reader<int> numbers) { before.push_back(list_of(numbers.read())); });
  pipeline.add("send", [next = 0](Writer<int> numbers) mutable { numbers.emit(next++); });
  pipeline.add("after", [&](Reader<int> numbers) { after.push_back(list_of(numbers.read())); });
  pipeline.run(0);
  pipeline.run(0);
  EXPECT_EQ(before, (std::vector<Numbers>{{}, {0}}));
  EXPECT_EQ(after, (std::vector<Numbers>{{0}, {1}}));
}

TEST(Events, AReaderTooFarBehindLosesTheOldestAndMemoryStaysBounded) {
  World world{{.backlog = 3}};
  const Reader<int> reader = world.reader<int>();
  const std::size_t empty = world.memory().total;
  for (int number = 0; number < 100'000; ++number) {
    world.emit(number);
  }
  EXPECT_LT(world.memory().total, empty + 1000);
  EXPECT_EQ(reader.dropped(), 99'997U);
  EXPECT_EQ(list_of(reader.read()), (Numbers{99'997, 99'998, 99'999}));
  EXPECT_EQ(reader.dropped(), 99'997U);
}

TEST(Events, GoOnceEveryReaderHasHadThemOrHasGone) {
  World world;
  const Reader<Witness> quick = world.reader<Witness>();
  std::optional<Reader<Witness>> slow = world.reader<Witness>();
  world.emit(Witness(1));
  quick.read();
  quick.read();
  EXPECT_EQ(Witness::living.size(), 1U);
  slow.reset();
  world.flush();
  EXPECT_EQ(Witness::living.size(), 0U);
}

TEST(Events, AReaderFollowsItsWorldAndOutlivesIt) {
  World first;
  const Reader<Witness> reader = first.reader<Witness>();
  World second = std::move(first);
  second.emit(Witness(1));
  EXPECT_EQ(reader.read().size(), 1U);
  second.emit(Witness(2));
  second.dispose();
  EXPECT_EQ(Witness::living.size(), 0U);
  EXPECT_ERROR(disposed, reader.read());
  EXPECT_ERROR(disposed, second.emit(3));
}

TEST(Events, ASteadyLoadAllocatesNothing) {
  CheckedMemory memory;
  World world{{.memory = &memory}};
  const Reader<int> often = world.reader<int>();
  const Reader<int> seldom = world.reader<int>();
  std::size_t warm = 0;
  for (int frame = 0; frame < 200; ++frame) {
    warm = frame == 100 ? memory.allocations : warm;
    for (int number = 0; number < 100; ++number) {
      world.emit(number);
    }
    often.read();
    if (frame % 7 == 0) {
      seldom.read();
    }
    world.flush();
  }
  EXPECT_EQ(memory.allocations, warm);
}

struct alignas(128) UniqueEvent : Witness {
  using Witness::Witness;
  UniqueEvent(UniqueEvent&&) = default;
};

// Every range that a reader holds is checked again after each step.
template <class E> void play_random_readers() {
  struct Listener {
    Reader<E> reader;
    Numbers unread{};
    decltype(reader.read()) held{};
    Numbers expected{};
  };
  World world;
  std::vector<Listener> listeners(3, {world.reader<E>()});
  listeners[1].reader = world.reader<E>();
  listeners[2].reader = world.reader<E>();
  int next = 0;
  for (int step = 0; step < 60; ++step) {
    Listener& one = listeners[static_cast<std::size_t>(*below(3))];
    const int action = *below(10);
    for (int count = action < 4 ? *below(30) : 0; count > 0; --count, ++next) {
      world.emit(E(next));
      std::ranges::for_each(listeners, [&](Listener& any) { any.unread.push_back(next); });
    }
    if (action >= 7) {
      one.held = one.reader.read();
      one.expected = std::exchange(one.unread, {});
    } else if (action == 6) {
      one = {world.reader<E>()};
    } else if (action == 5) {
      world.compact();
    }
    for (const Listener& any : listeners) {
      RC_ASSERT(std::ranges::equal(any.held, any.expected, {}, &Witness::checked));
    }
  }
}

TEST(EventsModel, ReadersAtAnyRateGetEverythingOnceAndTheirRangesLast) {
  EXPECT_TRUE(check_property(play_random_readers<Witness>));
  EXPECT_TRUE(check_property(play_random_readers<UniqueEvent>));
  EXPECT_EQ(Witness::living.size(), 0U);
}

} // namespace
} // namespace test
