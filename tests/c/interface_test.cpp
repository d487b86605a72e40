// The C interface at its border: bad arguments, failing callbacks, and a world that C++ lends.
// tests/releases/1.1/interface.c makes each call in the ordinary way.

#include "support.hpp"

#include <muster/muster.h>
#include <muster/random.hpp>
#include <muster/snapshot.hpp>

namespace test {

struct Diary {
  std::string text;
  int pages = 0;
};

namespace {

#define EXPECT_STATUS(status, text, call)                                                          \
  EXPECT_EQ(call, status);                                                                         \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, muster_last_error())
#define OK(call) ASSERT_EQ(call, MUSTER_OK) << muster_last_error()

class FromC : public testing::Test {
protected:
  void SetUp() override {
    host.declare<Position, Health, Frozen, Diary>();
    OK(muster_world_borrow(&host, &world));
    OK(muster_type_find(world, "test::Health", &health));
    OK(muster_type_find(world, "test::Position", &position));
  }
  void TearDown() override { muster_release(world); }

  muster_query* query_of(std::vector<muster_term> terms, const char* text = nullptr) {
    std::ranges::for_each(terms, [](muster_term& term) { term.size = sizeof(term); });
    const muster_query_options options{sizeof(options), terms.data(), terms.size(), text};
    muster_query* query = nullptr;
    EXPECT_EQ(muster_query_new(world, &options, &query), MUSTER_OK) << muster_last_error();
    return query;
  }
  using Visit = std::function<muster_status(const muster_rows&)>;
  static muster_status each(muster_query* query, Visit visit) {
    return muster_query_each(
        query,
        [](muster_world*, const muster_rows* rows, void* user) {
          return (*static_cast<Visit*>(user))(*rows);
        },
        &visit);
  }

  World host;
  muster_world* world = nullptr;
  muster_type* health = nullptr;
  muster_type* position = nullptr;
};

TEST_F(FromC, AHandleThatIsNullStaleForeignOrOfAnotherKindIsRefused) {
  const muster_entity entity = host.spawn().bits();
  muster_world* other = nullptr;
  OK(muster_world_new(nullptr, &other));
  muster_query* query = query_of({});
  EXPECT_STATUS(MUSTER_BAD_HANDLE, "muster_flush(): the muster_world is null",
                muster_flush(nullptr));
  EXPECT_STATUS(MUSTER_BAD_HANDLE, "belongs to another world",
                muster_set(other, entity, health, nullptr, 0));
  EXPECT_STATUS(MUSTER_BAD_HANDLE, "is a muster_query",
                muster_flush(reinterpret_cast<muster_world*>(query)));
  EXPECT_STATUS(MUSTER_BAD_HANDLE, "never was one", muster_release(&host));
  EXPECT_STATUS(MUSTER_DEAD_ENTITY, "not alive", muster_set(world, UINT64_MAX, health, nullptr, 0));
  OK(muster_release(other));
  EXPECT_STATUS(MUSTER_BAD_HANDLE, "has ended", muster_release(other));
  host.dispose();
  EXPECT_STATUS(MUSTER_DISPOSED, "has ended", muster_flush(world));
  EXPECT_EQ(each(query, [](const muster_rows&) { return MUSTER_OK; }), MUSTER_DISPOSED);
  OK(muster_release(std::exchange(world, nullptr)));
  EXPECT_STATUS(MUSTER_BAD_HANDLE, "has ended", muster_query_advance(query));
}

TEST_F(FromC, AWrongSizeIsRefusedAndChangesNothing) {
  const Entity entity = host.spawn(Health{7});
  const std::int64_t wide = 1;
  EXPECT_STATUS(MUSTER_BAD_ARGUMENT, "test::Health has 4 bytes, and not 8",
                muster_set(world, entity.bits(), health, &wide, sizeof(wide)));
  EXPECT_STATUS(MUSTER_BAD_ARGUMENT, "out is null",
                muster_get(world, entity.bits(), health, nullptr, sizeof(Health)));
  muster_type* diary = nullptr;
  OK(muster_type_find(world, "test::Diary", &diary));
  EXPECT_STATUS(MUSTER_BAD_ARGUMENT, "is more than its bytes",
                muster_set(world, entity.bits(), diary, &wide, sizeof(Diary)));
  EXPECT_EQ(host.get<Health>(entity).points, 7);

  struct Later {
    muster_world_options known;
    std::size_t added;
  } options{{}, 0};
  muster_world* made = nullptr;
  EXPECT_STATUS(MUSTER_BAD_ARGUMENT, "MUSTER_INIT", muster_world_new(&options.known, &made));
  options = {{.size = sizeof(Later)}, 1};
  EXPECT_STATUS(MUSTER_BAD_ARGUMENT, "this release does not know",
                muster_world_new(&options.known, &made));
  EXPECT_EQ(made, nullptr);
  options.added = 0;
  OK(muster_world_new(&options.known, &made));
  OK(muster_release(made));
}

TEST_F(FromC, ALoopGivesColumnsMarksWritesAndQueuesEdits) {
  const Entities all = host.spawn_many(100, Position{1, 2});
  host.add<Frozen>(all[50]);
  host.set(all[10], Health{3});
  const Query<Changed<Position>> moved = host.query<Changed<Position>>();
  moved.advance();
  muster_query* query = query_of({{.type = position, .path = "y", .role = MUSTER_WRITE},
                                  {.type = position, .path = "x", .role = MUSTER_READ},
                                  {.type = health, .role = MUSTER_MAYBE}},
                                 "!Frozen");
  OK(each(query, [&](const muster_rows& rows) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      const auto cell = [&](std::size_t term) {
        return static_cast<std::byte*>(rows.columns[term]) + (row * rows.strides[term]);
      };
      *reinterpret_cast<float*>(cell(0)) += *reinterpret_cast<float*>(cell(1));
      rows.columns[2] != nullptr ? void(muster_destroy(world, rows.entities[row])) : void();
      EXPECT_TRUE(host.alive(all[10]));
    }
    EXPECT_EQ(muster_release(world), MUSTER_DURING_ITERATION);
    return MUSTER_OK;
  }));
  EXPECT_FALSE(host.alive(all[10]));
  EXPECT_EQ(moved.count(), 98U);
  EXPECT_EQ(host.get<Position>(all[0]).y, 3);
  EXPECT_EQ(host.get<Position>(all[50]).y, 2);
  OK(each(query,
          [&](const muster_rows&) { return muster_release(std::exchange(query, nullptr)); }));
}

TEST_F(FromC, AWriteInALoopIsMadeAtOnce) {
  const Entity sheep = host.spawn(Health{100});
  const Entities wolves = host.spawn_many(3, Position{});
  OK(each(query_of({{.type = position}}), [&](const muster_rows& rows) {
    muster_status status = MUSTER_OK;
    for (std::size_t left = rows.count; left > 0; --left) {
      const Health less{host.get<Health>(sheep).points - 10};
      status |= muster_write(world, sheep.bits(), health, &less, sizeof(less));
    }
    return status;
  }));
  EXPECT_EQ(host.get<Health>(sheep).points, 70);
  EXPECT_STATUS(MUSTER_MISSING_COMPONENT, "Health",
                muster_write(world, wolves[0].bits(), health, nullptr, 0));
}

TEST_F(FromC, AnInternedFieldIsReachedAsText) {
  const muster_field field{.size = sizeof(field), .name = "word", .kind = MUSTER_INTERNED};
  const muster_type_options options{
      .size = sizeof(options), .name = "Motto", .fields = &field, .field_count = 1};
  muster_type* motto = nullptr;
  muster_value* box = nullptr;
  OK(muster_type_define(world, &options, &motto));
  OK(muster_value_new(motto, &box));
  OK(muster_value_set_text(box, "word", "onward"));
  const Entity ship = host.spawn();
  OK(muster_set(world, ship.bits(), motto, box, MUSTER_BOXED));
  EXPECT_EQ(host.get(ship, host.type("Motto")).get<Interned>("word"),
            host.strings().intern("onward"));
  std::array<char, 16> text{};
  OK(muster_value_text(box, "word", text.data(), text.size(), nullptr));
  EXPECT_STREQ(text.data(), "onward");
}

TEST_F(FromC, AFailureCrossesTheBorderAsAStatusOrAsAnError) {
  muster_hook* hook = nullptr;
  OK(muster_hook_new(
      world, health, MUSTER_ON_ADD,
      [](muster_world*, muster_entity, muster_entity, void*) { return muster_fail(77, "no more"); },
      nullptr, &hook));
  EXPECT_STATUS(77, "no more", muster_set(world, host.spawn().bits(), health, nullptr, 0));
  EXPECT_MENTIONS(error_of([&] { host.spawn(Health{}); }), "no more");
  OK(muster_release(hook));
  host.on_add<Health>([](Entity, const Health&) { throw std::logic_error("from C++"); });
  EXPECT_STATUS(MUSTER_EXCEPTION, "from C++",
                muster_set(world, host.spawn().bits(), health, nullptr, 0));
  const muster_query_options options{sizeof(options), nullptr, 0, "!Frozn"};
  muster_query* query = nullptr;
  EXPECT_STATUS(MUSTER_BAD_DATA, "column 2", muster_query_new(world, &options, &query));
}

TEST_F(FromC, AScriptsHooksAndSystemsEndWithItsHandle) {
  Pipeline update{host};
  update.add("own", [] {});
  muster_pipeline* lent = nullptr;
  muster_hook* hook = nullptr;
  int calls = 0;
  OK(muster_pipeline_borrow(world, &update, &lent));
  OK(muster_system_add(
      lent, "mod",
      [](muster_world*, const muster_time*, void* count) {
        return ++*static_cast<int*>(count), muster_status{};
      },
      &calls, nullptr));
  OK(muster_hook_new(
      world, health, MUSTER_ON_ADD,
      [](muster_world*, muster_entity, muster_entity, void* count) {
        return ++*static_cast<int*>(count), muster_status{};
      },
      &calls, &hook));
  World moved = std::move(host);
  for (int turn = 0; turn < 2; ++turn) {
    update.run(1);
    moved.spawn(Health{});
    OK(muster_release(std::exchange(world, nullptr)));
  }
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(update.order(), Log{"own"});
}

TEST_F(FromC, ASpawnHeedsTheHostsRules) {
  host.require<Health, Position>();
  host.forbid<With<Health>, With<Frozen>>("no frozen heroes");
  muster_type* frozen = nullptr;
  OK(muster_type_find(world, "test::Frozen", &frozen));
  const std::array parts{muster_part{sizeof(muster_part), health, nullptr, 0},
                         muster_part{sizeof(muster_part), frozen, nullptr, 0}};
  muster_entity entity = 0;
  EXPECT_STATUS(MUSTER_FORBIDDEN, "no frozen heroes",
                muster_spawn(world, parts.data(), 2, &entity));
  OK(muster_spawn(world, parts.data(), 1, &entity));
  EXPECT_TRUE(host.has<Position>(Entity::from_bits(entity)));
  EXPECT_EQ(host.size(), 1U);
}

TEST_F(FromC, ModelEditsFromCGiveTheWorldThatEditsFromCppDo) {
  World twin;
  twin.declare<Position, Health>();
  muster_index* index = nullptr;
  muster_checkpoint* point = nullptr;
  Checkpoint twin_point;
  OK(muster_index_new(world, health, "points", &index));
  Random random(1, 1);
  for (int turn = 0; turn < 600; ++turn) {
    const Entities all = twin.query<With<Position>>().entities();
    const Entity one =
        all.empty() ? Entity() : all[random.below(static_cast<std::uint32_t>(all.size()))];
    const Health value{static_cast<int>(random.below(9))};
    const muster_part part{sizeof(part), position, nullptr, 0};
    switch (turn % 50 == 0 ? 9 - (turn / 50 % 2) : (one ? random.below(6) : 0)) {
    case 1:
    case 2:
      twin.set(one, value);
      OK(muster_set(world, one.bits(), health, &value, sizeof(value)));
      break;
    case 3:
      value.points < 4 ? twin.destroy(one) : twin.remove<Health>(one);
      OK(value.points < 4 ? muster_destroy(world, one.bits())
                          : muster_remove(world, one.bits(), health));
      break;
    case 9:
      checkpoint(twin, twin_point);
      OK(muster_checkpoint_take(world, nullptr, &point));
      break;
    case 8:
      rollback(twin, twin_point);
      OK(muster_rollback(world, point, nullptr));
      break;
    default:
      twin.spawn(Position{});
      OK(muster_spawn(world, &part, 1, nullptr));
    }
    std::size_t found = 0;
    OK(muster_index_between(index, &value.points, &value.points, sizeof(int), nullptr, 0, &found));
    ASSERT_EQ(found, twin.query<const Health>().par_reduce(std::size_t{0}, [&](Health own) {
      return std::size_t{own.points == value.points};
    }));
  }
  EXPECT_EQ(checksum(host), checksum(twin));
}

} // namespace
} // namespace test
