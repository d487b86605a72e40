// A retained component outlives its entity, so the system that made a GPU buffer gets to free it.

#include <muster/muster.hpp>

#include <iostream>
#include <set>

using namespace muster;

struct Mesh {
  int triangles;
};
struct GpuBuffer {
  static constexpr Traits traits{.retained = true};
  int name;
};
struct Device {
  std::set<int> buffers;
  int next_name = 1;
};

void upload(Query<const Mesh, Without<GpuBuffer>> fresh, Res<Device> device, Commands commands) {
  fresh.each([&](Entity entity, const Mesh& /*mesh*/) {
    device->buffers.insert(device->next_name);
    commands.set(entity, GpuBuffer{device->next_name++});
  });
}

// It finds entities that lost their mesh, and those that were destroyed.
void release(Query<const GpuBuffer, Without<Mesh>> stale, Res<Device> device, Commands commands) {
  stale.each([&](const GpuBuffer& buffer) { device->buffers.erase(buffer.name); });
  stale.remove_all<GpuBuffer>(commands);
}

int main() {
  World world;
  const Device& device = world.set_resource(Device{});
  Pipeline render{world};
  render.add("upload", upload);
  render.add("release", release);

  const std::vector<Entity> rocks = world.spawn_many(3, Mesh{12});
  render.run(0);
  world.destroy(rocks[0]);
  world.remove<Mesh>(rocks[1]);
  render.run(0);
  std::cout << device.buffers.size() << " buffer left\n";
  return device.buffers.size() == 1 ? 0 : 1;
}
