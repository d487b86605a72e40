// Threads, events, tasks and the building of pipelines, each beside what one would write by hand.

#include "muster_scene.hpp"

#include <barrier>
#include <coroutine>
#include <optional>
#include <string>
#include <thread>

namespace bench {
namespace {

using muster::Pipeline;
using muster::World;

/// A chain of dependent steps, so that the time is all arithmetic.
struct Churn {
  void operator()(Position& position, const Velocity& velocity) const {
    float x = position.x;
    for (int step = 0; step < 50; ++step) {
      x = (x + velocity.x) / (1 + (x * x));
    }
    position.x = x;
  }
};

template <class Work> class WorldLoop final : public Trial {
public:
  WorldLoop(std::size_t count, unsigned threads, bool parallel)
      : world_({.threads = threads}), parallel_(parallel) {
    world_.spawn_many(
        count, [](std::size_t row) { return std::tuple{position_of(row), velocity_of(row)}; });
  }
  void run() override { parallel_ ? query_.par_each(Work{}) : query_.each(Work{}); }
  std::uint64_t checksum() override {
    return query_.par_reduce(std::uint64_t{0},
                             [](const Position& place, const Velocity&) { return hash(place); });
  }

private:
  World world_;
  muster::Query<Position, const Velocity> query_ = world_.query<Position, const Velocity>();
  bool parallel_;
};

/// Each row of a parallel loop queues an edit. The time includes applying the edits.
class ParallelEdits final : public Trial {
public:
  explicit ParallelEdits(unsigned threads) : world_({.threads = threads}) {
    populate(world_, standard_count);
    pipeline_.add("ignite",
                  [](muster::Query<const Position> units, muster::ParallelCommands commands) {
                    units.par_each([commands](muster::Entity unit, const Position& position) {
                      commands.set(unit, Burning{position.x});
                    });
                  });
  }
  void prepare() override { world_.query<muster::With<Burning>>().remove_all<Burning>(); }
  void run() override { pipeline_.run(0); }
  std::uint64_t checksum() override { return hash_all<Burning>(world_); }

private:
  World world_;
  Pipeline pipeline_{world_};
};

/// Half of the rows for the caller, and half for a thread that stays.
class HandSplit final : public Trial {
public:
  HandSplit() {
    for (std::size_t row = 0; row < standard_count; ++row) {
      positions_.push_back(position_of(row));
      velocities_.push_back(velocity_of(row));
    }
  }
  HandSplit(const HandSplit&) = delete;
  HandSplit& operator=(const HandSplit&) = delete;
  ~HandSplit() override {
    closing_ = true;
    meeting_.arrive_and_wait();
    helper_.join();
  }

  void run() override {
    meeting_.arrive_and_wait();
    work(0);
    meeting_.arrive_and_wait();
  }
  std::uint64_t checksum() override {
    std::uint64_t sum = 0;
    for (const Position& place : positions_) {
      sum += hash(place);
    }
    return sum;
  }

private:
  // It gets the same vector code as Muster's loop.
  MUSTER_ROW_LOOP MUSTER_WIDE_LOOP void work_wide(std::size_t first) { loop(first); }
  MUSTER_INLINE void loop(std::size_t first) {
    for (std::size_t row = first; row < first + (standard_count / 2); ++row) {
      Churn{}(positions_[row], velocities_[row]);
    }
  }
  void work(std::size_t first) { muster::detail::use_wide_loops ? work_wide(first) : loop(first); }
  void help() {
    for (meeting_.arrive_and_wait(); !closing_; meeting_.arrive_and_wait()) {
      work(standard_count / 2);
      meeting_.arrive_and_wait();
    }
  }

  std::vector<Position> positions_;
  std::vector<Velocity> velocities_;
  std::barrier<> meeting_{2};
  bool closing_ = false;
  std::thread helper_{[this] { help(); }};
};

struct Damage {
  std::uint32_t victim;
  std::uint32_t amount;
};

class Summing : public Trial {
public:
  std::uint64_t checksum() final { return sum; }

protected:
  template <class Send> static void send_all(Send send) {
    for (std::uint32_t number = 0; number < event_count; ++number) {
      send(Damage{number, number * 3});
    }
  }
  void read_all(std::span<const Damage> events) {
    std::uint64_t batch = 0;
    for (const Damage& event : events) {
      batch += event.victim ^ event.amount;
    }
    sum += batch;
  }

  std::uint64_t sum = 0;
};

class VectorEvents final : public Summing {
  void run() override {
    send_all([&](Damage event) { events_.push_back(event); });
    read_all(events_);
    events_.clear();
  }

  std::vector<Damage> events_;
};

class WorldEvents final : public Summing {
  void run() override {
    send_all([&](Damage event) { world_.emit(event); });
    read_all(reader_.read());
    world_.flush();
  }

  World world_;
  muster::Reader<Damage> reader_ = world_.reader<Damage>();
};

class SystemEvents final : public Summing {
public:
  SystemEvents() {
    pipeline_.add("send", [](muster::Writer<Damage> writer) {
      send_all([&](Damage event) { writer.emit(event); });
    });
    pipeline_.add("read", [this](muster::Reader<Damage> reader) { read_all(reader.read()); });
  }
  void run() override { pipeline_.run(0); }

private:
  World world_;
  Pipeline pipeline_{world_};
};

struct Bare {
  struct promise_type { // NOLINT(readability-identifier-naming)
    Bare get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_never initial_suspend() noexcept { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() noexcept {}
    static void unhandled_exception() { throw; }
  };
  std::coroutine_handle<> handle;
};

class BareCoroutines final : public Summing {
public:
  BareCoroutines() {
    while (handles_.size() < task_count) {
      handles_.push_back(count(sum).handle);
    }
  }
  BareCoroutines(const BareCoroutines&) = delete;
  BareCoroutines& operator=(const BareCoroutines&) = delete;
  ~BareCoroutines() override {
    for (const std::coroutine_handle<> handle : handles_) {
      handle.destroy();
    }
  }
  void run() override {
    for (const std::coroutine_handle<> handle : handles_) {
      handle.resume();
    }
  }

private:
  static Bare count(std::uint64_t& total) {
    for (;;) {
      co_await std::suspend_always{};
      ++total;
    }
  }

  std::vector<std::coroutine_handle<>> handles_;
};

class SystemTasks final : public Summing {
public:
  SystemTasks() {
    pipeline_.add("tasks", [this](muster::Tasks tasks, muster::Time time) {
      for (std::size_t started = 0; time.tick == 0 && started < task_count; ++started) {
        tasks.start(count(sum));
      }
    });
    pipeline_.run(0);
  }
  void run() override { pipeline_.run(0); }

private:
  static muster::Task count(std::uint64_t& total) {
    for (;;) {
      co_await muster::frames(1);
      ++total;
    }
  }

  World world_;
  Pipeline pipeline_{world_};
};

template <int Number> struct Layer {
  float value;
};

/// Builds and orders a pipeline. Data flows through four layers, and within each the systems form
/// a chain.
class AddSystems final : public Trial {
public:
  explicit AddSystems(std::size_t count) : count_(count) {}

  void prepare() override {
    pipelines_.clear();
    while (pipelines_.size() * count_ < added_systems) {
      pipelines_.emplace_back(world_,
                              muster::PipelineOptions{.ordering = muster::Ordering::data_flow});
    }
  }
  void run() override {
    for (Pipeline& pipeline : pipelines_) {
      for (std::size_t number = 0; number < count_; number += 4) {
        add<2>(pipeline, number);
        add<0>(pipeline, number + 1);
        add<3>(pipeline, number + 2);
        add<1>(pipeline, number + 3);
      }
      pipeline.run(0);
    }
  }
  std::uint64_t checksum() override { return runs_; }

private:
  template <int From> void add(Pipeline& pipeline, std::size_t number) {
    pipeline.add(std::to_string(number),
                 [this](muster::Query<const Layer<From>, Layer<From + 1>>) { ++runs_; },
                 {.after = std::to_string(number - 4)});
  }

  World world_;
  std::vector<Pipeline> pipelines_;
  std::size_t count_;
  std::uint64_t runs_ = 0;
};

} // namespace

void add_systems(Contenders& list) {
  list.add<WorldLoop<Churn>>("par_each", "Muster table", standard_count, 2U, true);
  list.add<WorldLoop<Churn>>("par_each", "one thread", standard_count, 1U, false);
  list.add<HandSplit>("par_each", "hand-split");
  list.add<WorldLoop<Move>>("par_each 1k", "Muster table", std::size_t{1000}, 2U, true);
  list.add<WorldLoop<Move>>("par_each 1k", "each", std::size_t{1000}, 2U, false);
  list.add<ParallelEdits>("par_each commands", "Muster bitmap", 2U);
  list.add<ParallelEdits>("par_each commands", "one thread", 1U);
  list.add<SystemEvents>("events", "Muster Writer");
  list.add<WorldEvents>("events", "Muster World");
  list.add<VectorEvents>("events", "std::vector");
  list.add<SystemTasks>("tasks", "Muster");
  list.add<BareCoroutines>("tasks", "bare coroutine");
  list.add<AddSystems>("add_systems", "Muster", added_systems);
  list.add<AddSystems>("add_systems", "100 at a time", added_systems / 10);
}

} // namespace bench
