// The inspector, GPU kernels and oneTBB.

#include "expect.hpp"

#include <muster/gpu.hpp>
#include <muster/inspector.hpp>
#include <muster/tbb.hpp>

#include <imgui.h>

using namespace muster;

struct Count {
  int value = 0;
};

MUSTER_KERNEL(Step, (Count & count), { count.value += 1; });

namespace {

void kernels() {
  const gpu::Device device(gpu::DeviceOptions{.name = "", .max_bytes = 0});
  expect(device && !device.description().empty());
  tbb::task_arena arena(2);
  TbbExecutor executor(arena);
  World world{{.executor = &executor}};
  const Entity entity = world.spawn(Count{});
  Pipeline pipeline{world};
  pipeline.add("automatic",
               gpu::Kernel<Step>(
                   device, gpu::KernelOptions{.backend = gpu::Backend::automatic, .min_rows = 2}));
  pipeline.add("device", gpu::Kernel<Step>(device, {.backend = gpu::Backend::gpu}));
  pipeline.run(1);
  device.finish();
  expect(world.get<Count>(entity).value == 2);

  const auto& kernel = pipeline.get<gpu::Kernel<Step>>("automatic");
  expect(kernel.backend() == gpu::Backend::cpu && !kernel.reason().empty() &&
         !kernel.source().empty());
  const gpu::Usage usage = device.usage();
  expect(usage.launches == 1 && usage.bytes_held > 0 && usage.bytes_uploaded > 0 &&
         usage.bytes_downloaded > 0);
  pipeline.remove("device");
  pipeline.remove("automatic");
  gpu::release_unused(world);
  expect(device.usage().bytes_held < usage.bytes_held);
}

void inspector() {
  World world;
  Pipeline pipeline{world};
  Inspector inspector(
      world, InspectorOptions{
                 .pipelines = {&pipeline}, .history = 2, .history_bytes = 1 << 20, .every = 1});
  const Entity entity = world.spawn(Count{});
  inspector.select(entity);
  expect(inspector.next_tick() && inspector.selected() == entity);
  inspector.pause(true);
  expect(inspector.paused() && !inspector.next_tick());

  ImGui::CreateContext();
  ImGui::GetIO().DisplaySize = {800, 600};
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().Fonts->Build();
  ImGui::NewFrame();
  inspector.draw();
  ImGui::Render();
  expect(ImGui::GetIO().MetricsActiveWindows >= 2);
  ImGui::DestroyContext();
}

} // namespace

int main() {
  kernels();
  inspector();
  return failures;
}
