// Lends a world the threads of an engine's own job system.

#include <muster/muster.hpp>

#include <atomic>
#include <deque>
#include <functional>
#include <iostream>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace engine {

/// A job system as many engines have one: submit jobs against a counter, and wait for it.
class JobSystem {
public:
  using Counter = std::atomic<std::size_t>;

  explicit JobSystem(unsigned workers) {
    while (workers_.size() < workers) {
      workers_.emplace_back([this] { work_until([this] { return closing_.load(); }); });
    }
  }
  JobSystem(const JobSystem&) = delete;
  JobSystem& operator=(const JobSystem&) = delete;
  ~JobSystem() {
    closing_ = true;
    for (std::thread& worker : workers_) {
      worker.join();
    }
  }

  [[nodiscard]] unsigned workers() const { return static_cast<unsigned>(workers_.size()); }

  void submit(Counter& counter, std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({std::move(work), &counter});
    ++counter;
  }
  /// Runs jobs meanwhile, so a job can wait for others.
  void wait(const Counter& counter) {
    work_until([&] { return counter == 0; });
  }

private:
  struct Job {
    std::function<void()> work;
    Counter* counter;
  };

  std::optional<Job> take() {
    const std::scoped_lock lock(mutex_);
    std::optional<Job> job;
    if (!queue_.empty()) {
      job = std::move(queue_.back());
      queue_.pop_back();
    }
    return job;
  }
  void work_until(const std::function<bool()>& done) {
    while (!done()) {
      if (const std::optional<Job> job = take()) {
        job->work();
        --*job->counter;
      } else {
        std::this_thread::yield();
      }
    }
  }

  std::mutex mutex_;
  std::deque<Job> queue_;
  std::atomic<bool> closing_{false};
  std::vector<std::thread> workers_;
};

} // namespace engine

namespace {

/// All that it takes.
class EngineExecutor final : public muster::Executor {
public:
  explicit EngineExecutor(engine::JobSystem& system) : system_(&system) {}

  [[nodiscard]] unsigned concurrency() const override { return system_->workers() + 1; }

  void run(std::size_t count, const Jobs& jobs) override {
    engine::JobSystem::Counter counter{0};
    for (std::size_t number = 0; number < count; ++number) {
      system_->submit(counter, [&jobs, number] { jobs(number); });
    }
    system_->wait(counter);
  }

private:
  engine::JobSystem* system_;
};

struct Mass {
  float kilograms;
};

float total_mass(muster::Executor* executor) {
  muster::World world{{.executor = executor}};
  world.spawn_many(
      100'000, [](std::size_t row) { return std::tuple{Mass{1 / static_cast<float>(row + 1)}}; });
  return world.query<const Mass>().par_reduce(0.0F,
                                              [](const Mass& mass) { return mass.kilograms; });
}

} // namespace

int main() {
  engine::JobSystem jobs(3);
  EngineExecutor executor(jobs);
  const float shared = total_mass(&executor);
  const float alone = total_mass(nullptr);
  std::cout << std::hexfloat << "on the engine's threads " << shared << "\non one thread           "
            << alone << '\n';
  return shared == alone ? 0 : 1;
}
