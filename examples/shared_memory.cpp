// A world lives in POSIX shared memory, and a second process reads a column without a copy.

#include <muster/muster.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <numeric>
#include <string>
#include <system_error>

namespace {

struct Particle {
  static constexpr muster::Traits traits{.layout = muster::Layout::fields};
  float height;
  float speed;
};

constexpr std::size_t segment_size = std::size_t{4} << 20;

// At the start of the segment. Each process maps it elsewhere, so it holds offsets.
struct Contents {
  struct Run {
    std::size_t offset;
    std::size_t count;
  };
  std::size_t run_count;
  std::array<Run, 64> heights;
};

std::byte* map_segment(const std::string& name, bool create) {
  const int file = shm_open(name.c_str(), create ? O_CREAT | O_EXCL | O_RDWR : O_RDONLY, 0600);
  void* start = MAP_FAILED;
  if (file >= 0 && (!create || ftruncate(file, segment_size) == 0)) {
    start = mmap(nullptr, segment_size, PROT_READ | (create ? PROT_WRITE : 0), MAP_SHARED, file, 0);
  }
  if (start == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map " + name);
  }
  close(file);
  return static_cast<std::byte*>(start);
}

// The reader needs nothing of Muster.
int read_heights(const std::string& name) {
  const std::byte* segment = map_segment(name, false);
  const auto& contents = *reinterpret_cast<const Contents*>(segment);
  float total = 0;
  for (const Contents::Run& run : std::span(contents.heights).first(contents.run_count)) {
    const auto* heights = reinterpret_cast<const float*>(segment + run.offset);
    total = std::accumulate(heights, heights + run.count, total);
  }
  std::cout << "the other process sums the heights to " << total << '\n';
  return total == 30'000 ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    return read_heights(argv[1]);
  }
  const std::string name = "/muster-example-" + std::to_string(getpid());
  std::byte* segment = map_segment(name, true);
  Contents& contents = *new (segment) Contents{};
  std::pmr::monotonic_buffer_resource memory(segment + sizeof(Contents),
                                             segment_size - sizeof(Contents),
                                             std::pmr::null_memory_resource());

  muster::World world{{.memory = &memory}};
  world.spawn_many(10'000, Particle{1, 2});
  world.query<Particle>().each([](Particle& particle) { particle.height += particle.speed; });
  world.query<const Particle>().each_chunk([&](auto chunk) {
    const std::span<const float> heights = chunk.template field<&Particle::height>();
    contents.heights.at(contents.run_count++) = {
        static_cast<std::size_t>(std::as_bytes(heights).data() - segment), heights.size()};
  });

  // The reader runs while the world is at rest. A real pair would take turns with a semaphore.
  int status = 1;
  const pid_t reader = fork();
  if (reader == 0) {
    execl(argv[0], argv[0], name.c_str(), nullptr);
    _exit(1);
  }
  waitpid(reader, &status, 0);
  shm_unlink(name.c_str());
  return status == 0 ? 0 : 1;
}
