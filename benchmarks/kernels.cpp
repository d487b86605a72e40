#include "scene.hpp"

#include <muster/gpu.hpp>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <stdexcept>

// A kernel system beside a hand-written OpenCL program over flat buffers, on the same device.

namespace bench {
namespace {

constexpr float step = 1.0F / 64;

MUSTER_KERNEL(MoveKernel, (Position & p, const Velocity& v, muster::Time time), {
  p.x += v.x * time.delta;
  p.y += v.y * time.delta;
  p.z += v.z * time.delta;
});

class KernelSystem final : public Trial {
public:
  explicit KernelSystem(const muster::gpu::Device& device) : device_(device) {
    world_.spawn_many(large_count, [](std::size_t number) {
      return std::tuple{position_of(number), velocity_of(number), full_health, identity};
    });
    pipeline_.add("move", muster::gpu::Kernel<MoveKernel>(device, {muster::gpu::Backend::gpu}));
    run();
    warm_ = device.usage();
  }
  void run() override {
    pipeline_.run(step);
    device_.finish();
  }
  std::uint64_t checksum() override {
    if (device_.usage().bytes_uploaded != warm_.bytes_uploaded ||
        device_.usage().bytes_downloaded != 0) {
      throw std::runtime_error("kernel: bytes travelled in a tick without CPU access");
    }
    return world_.query<const Position>().par_reduce(
        std::uint64_t{0}, [](const Position& place) { return hash(place); });
  }

private:
  muster::gpu::Device device_;
  muster::gpu::Usage warm_;
  muster::World world_;
  muster::Pipeline pipeline_{world_};
};

void must(cl_int status) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error("kernel: OpenCL error " + std::to_string(status));
  }
}

cl_device_id device_described_as(const std::string& description) {
  std::array<cl_platform_id, 16> platforms{};
  must(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, 16> devices{};
    platform != nullptr ? void(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(),
                                              devices.data(), nullptr))
                        : void();
    for (cl_device_id device : devices) {
      std::array<char, 1024> name{};
      if (device != nullptr &&
          clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr) ==
              CL_SUCCESS &&
          description.starts_with(name.data())) {
        return device;
      }
    }
  }
  throw std::runtime_error("kernel: cannot find " + description);
}

class FlatBuffers final : public Trial {
public:
  explicit FlatBuffers(const std::string& description) {
    const char* source = R"(#pragma OPENCL FP_CONTRACT OFF
      typedef struct { float x, y, z; } Triple;
      __kernel void move(__global Triple* restrict p, __global const Triple* restrict v, float step) {
        const size_t i = get_global_id(0);
        p[i].x += v[i].x * step; p[i].y += v[i].y * step; p[i].z += v[i].z * step;
      })";
    std::vector<Velocity> velocities(large_count);
    for (std::size_t row = 0; row < large_count; ++row) {
      positions_[row] = position_of(row);
      velocities[row] = velocity_of(row);
    }
    // After a call that fails, the next fails too.
    cl_device_id device = device_described_as(description);
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context_, device, 0, nullptr);
    program_ = clCreateProgramWithSource(context_, 1, &source, nullptr, nullptr);
    must(clBuildProgram(program_, 1, &device, "-cl-std=CL1.2", nullptr, nullptr));
    kernel_ = clCreateKernel(program_, "move", nullptr);
    buffers_ = {clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes_, positions_.data(), nullptr),
                clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes_, velocities.data(), nullptr)};
    for (cl_uint at = 0; at < 2; ++at) {
      must(clSetKernelArg(kernel_, at, sizeof(cl_mem), &buffers_.at(at)));
    }
    must(clSetKernelArg(kernel_, 2, sizeof(step), &step));
    run();
  }
  ~FlatBuffers() override {
    std::ranges::for_each(buffers_, clReleaseMemObject);
    clReleaseKernel(kernel_);
    clReleaseProgram(program_);
    clReleaseCommandQueue(queue_);
    clReleaseContext(context_);
  }
  void run() override {
    must(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &large_count, nullptr, 0, nullptr,
                                nullptr));
    must(clFinish(queue_));
  }
  std::uint64_t checksum() override {
    must(clEnqueueReadBuffer(queue_, buffers_[0], CL_TRUE, 0, bytes_, positions_.data(), 0, nullptr,
                             nullptr));
    return std::transform_reduce(positions_.begin(), positions_.end(), std::uint64_t{0},
                                 std::plus(), [](const Position& place) { return hash(place); });
  }

private:
  std::size_t bytes_ = large_count * sizeof(Position);

  std::vector<Position> positions_{large_count};
  cl_context context_;
  cl_command_queue queue_;
  cl_program program_;
  cl_kernel kernel_;
  std::array<cl_mem, 2> buffers_{};
};

} // namespace

void add_kernels(Contenders& list) {
  if (const muster::gpu::Device device; device) {
    list.add<KernelSystem>("kernel", "Muster table", device);
    list.add<FlatBuffers>("kernel", "OpenCL on " + device.description(), device.description());
  }
}

} // namespace bench
