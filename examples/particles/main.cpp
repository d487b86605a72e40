// A fountain of particles, moved by one kernel that runs on an OpenCL device or on the CPU.

#include <muster/gpu.hpp>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <iostream>
#include <span>
#include <vector>

using namespace muster;

struct Particle {
  float x = 0, y = 0;
  float speed_x = 0, speed_y = 0;
  int ticks_left = 0;
};
struct Weather {
  float gravity = 0.9F;
  float wind = 0.05F;
};

MUSTER_KERNEL(Fly, (Particle & p, Weather weather, Time time, Entity entity), {
  if (p.ticks_left <= 0) {
    const uint jet = random_bits(entity, 0) % 7;
    const float angle =
        (float)jet * 0.14F - 0.42F + 0.06F * (random_unit(entity, time.tick * 3 + 1) - 0.5F);
    const float speed = 1.1F + 0.2F * random_unit(entity, time.tick * 3 + 2);
    p.x = p.y = 0;
    p.speed_x = speed * sin(angle);
    p.speed_y = speed * cos(angle);
    p.ticks_left = 1 + (int)(random_bits(entity, time.tick * 3 + 3) % 220);
  }
  p.ticks_left -= 1;
  p.speed_x += weather.wind * time.delta;
  p.speed_y -= weather.gravity * time.delta;
  p.x += p.speed_x * time.delta;
  p.y += p.speed_y * time.delta;
});

constexpr float tolerance = 1e-4F;

struct Options {
  std::size_t particles = 1'000'000;
  std::size_t ticks = 300;
  std::string png = "particles.png";
  bool compare = false;
};

Options read_options(std::span<char*> words) {
  Options options;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view flag = words[at];
    const std::string_view value = flag != "--compare" && at + 1 < words.size() ? words[++at] : "";
    std::size_t& number = flag == "--ticks" ? options.ticks : options.particles;
    if (flag == "--compare") {
      options.compare = true;
    } else if (flag == "--png" && !value.empty()) {
      options.png = value;
    } else if ((flag != "--ticks" && flag != "--particles") || value.size() > 9 || value.empty() ||
               std::from_chars(value.data(), value.data() + value.size(), number).ptr !=
                   value.data() + value.size()) {
      throw std::runtime_error(
          "usage: [--particles N] [--ticks N] [--png FILE] [--compare]; not understood: " +
          std::string(flag));
    }
  }
  return options;
}

World simulate(const Options& options, const gpu::Device& device, gpu::Backend backend) {
  World world({.threads = 0});
  world.set_resource(Weather{});
  world.spawn_many(options.particles, Particle{});
  Pipeline pipeline(world);
  pipeline.add("fly", gpu::Kernel<Fly>(device, {.backend = backend, .min_rows = 0}));
  pipeline.run(1.0F / 60); // It builds the kernel, and uploads.
  device.finish();

  const auto start = std::chrono::steady_clock::now();
  for (std::size_t tick = 1; tick < options.ticks; ++tick) {
    pipeline.run(1.0F / 60);
  }
  device.finish();
  const std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
  const auto& kernel = pipeline.get<gpu::Kernel<Fly>>("fly");
  std::cout << (kernel.backend() == gpu::Backend::gpu ? device.description()
                                                      : "the CPU, as " + kernel.reason())
            << ": "
            << spent.count() / static_cast<double>(std::max<std::size_t>(options.ticks, 2) - 1)
            << " ms a tick\n";
  return world;
}

void draw(World& world, const std::string& path) {
  constexpr std::size_t width = 1200;
  constexpr std::size_t height = 600;
  std::vector<float> density(width * height);
  const float weight = 3e4F / static_cast<float>(world.size() + 1);
  world.query<const Particle>().each([&](const Particle& p) {
    const float x = (p.x * 400) + 560;
    const float y = 480 - (p.y * 460);
    if (x >= 0 && x < width && y >= 0 && y < height) {
      density[(static_cast<std::size_t>(y) * width) + static_cast<std::size_t>(x)] += weight;
    }
  });
  std::vector<unsigned char> pixels;
  for (const float amount : density) {
    for (const float glow : {1.0F, 3.0F, 9.0F}) {
      pixels.push_back(static_cast<unsigned char>(255 * (1 - std::exp(-amount * glow))));
    }
  }
  if (stbi_write_png(path.c_str(), width, height, 3, pixels.data(), 0) == 0) {
    throw std::runtime_error("cannot write " + path);
  }
  std::cout << "picture " << path << '\n';
}

int main(int count, char** words) try {
  const Options options =
      read_options(std::span(words, static_cast<std::size_t>(count)).subspan(1));
  const gpu::Device device;
  World world =
      simulate(options, device, options.compare ? gpu::Backend::gpu : gpu::Backend::automatic);
  draw(world, options.png);
  if (!options.compare) {
    return 0;
  }
  World other = simulate(options, device, gpu::Backend::cpu);
  float largest = 0;
  other.query<const Particle>().each([&](Entity entity, const Particle& a) {
    const Particle& b = world.get<Particle>(entity);
    for (const float gap : {a.x - b.x, a.y - b.y, a.speed_x - b.speed_x, a.speed_y - b.speed_y,
                            static_cast<float>(a.ticks_left - b.ticks_left)}) {
      largest = std::isnan(gap) ? INFINITY : std::max(largest, std::abs(gap));
    }
  });
  std::cout << "largest difference " << largest << ", tolerance " << tolerance << '\n';
  return largest <= tolerance ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "particles: " << error.what() << '\n';
  return 1;
}
