#include <muster/gpu/launcher.hpp>

#include "gpu/source.hpp"
#include "gpu/tiles.hpp"

namespace muster::detail {

/// A kernel that was built for one world and its device.
class DeviceKernel {
public:
  DeviceKernel(const KernelText& text, std::shared_ptr<ClDevice> device, Host& world)
      : text_(text), device_(std::move(device)),
        program_(device_->build(opencl_source(text), text.name)),
        entries_{open_entry("whole_tiles"), open_entry("masked_tiles")},
        residency_(Residency::of(world, device_)) {
    std::size_t argument_bytes = 2 * sizeof(cl_ulong);
    for (const KernelParameter& parameter : text.parameters) {
      argument_bytes += align_up(size_of(parameter), sizeof(cl_ulong));
    }
    if (argument_bytes > device_->most_argument_bytes) {
      fail_limit({.name = "Kernel", .type = text.name}, device_->most_argument_bytes,
                 "bytes of arguments and uniforms on this device");
    }
    for (const KernelParameter& parameter : text.parameters) {
      if (takes_buffer(parameter)) {
        residents_.push_back(&residency_.resident(parameter.component != nullptr
                                                      ? &world.store.component(*parameter.component)
                                                      : nullptr));
        claims_.push_back(residents_.back()->users);
      }
    }
  }

  void run(const QueryRows& rows, std::span<const void* const> arguments) {
    const std::scoped_lock lock(residency_.mutex);
    tiles_.select(*Visit(*rows.plan, rows.narrowing).plan());
    if (tiles_.chunks().empty()) {
      tiles_ = {};
      return;
    }
    send();
    launch(entries_[0], 0, tiles_.whole, arguments);
    // Once a launch is queued its writes count, whatever happens to the other.
    const OnExit mark([&] { note_writes(rows); });
    launch(entries_[1], tiles_.whole, tiles_.masked, arguments);
    check_cl(clFlush(device_->queue.get()), "clFlush");
  }

private:
  struct Entry {
    ClKernel kernel;
    std::size_t group;
    ClEvent last;
  };

  static std::size_t size_of(const KernelParameter& parameter) noexcept {
    if (takes_buffer(parameter)) {
      return sizeof(cl_mem);
    }
    return parameter.is == KernelParameter::Is::time ? sizeof(DeviceTime) : parameter.schema->size;
  }

  Entry open_entry(const char* name) const {
    cl_int status = CL_SUCCESS;
    Entry entry{ClKernel(clCreateKernel(program_.get(), name, &status)), 0, nullptr};
    check_cl(status, "clCreateKernel");
    check_cl(clGetKernelWorkGroupInfo(entry.kernel.get(), device_->id, CL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof(entry.group), &entry.group, nullptr),
             "clGetKernelWorkGroupInfo");
    // The size of a group must divide that of the launch.
    entry.group =
        std::bit_floor(std::min({entry.group, device_->widest_group, std::size_t{tile_rows}}));
    return entry;
  }

  void send() {
    OnExit wait([&] { clFinish(device_->queue.get()); });
    bool sent = false;
    for (Resident* resident : residents_) {
      sent = resident->send(tiles_.chunks()) || sent;
    }
    if (tiles_.send(*device_, residents_) || sent) {
      device_->finish();
    }
    wait.dismiss();
  }

  void launch(Entry& entry, std::size_t first, std::size_t count,
              std::span<const void* const> arguments) {
    if (count == 0) {
      return;
    }
    // This keeps the queue short, and tells of a launch that failed after it was queued.
    if (const ClEvent last = std::move(entry.last)) {
      cl_event event = last.get();
      check_cl(clWaitForEvents(1, &event), "the kernel's last run");
    }
    cl_uint position = 0;
    const auto pass = [&](const void* value, std::size_t size) {
      check_cl(clSetKernelArg(entry.kernel.get(), position++, size, value), "clSetKernelArg");
    };
    const auto pass_value = [&]<class T>(const T& value) { pass(&value, sizeof(T)); };
    pass_value(tiles_.buffer.get());
    pass_value(static_cast<cl_uint>(first));
    auto resident = residents_.begin();
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      if (const KernelParameter& parameter = text_.parameters[at]; takes_buffer(parameter)) {
        pass_value((*resident++)->buffer());
      } else if (parameter.is == KernelParameter::Is::time) {
        const Time& time = *static_cast<const Time*>(arguments[at]);
        pass_value(DeviceTime{time.delta, 0, time.elapsed, time.tick});
      } else {
        pass(arguments[at], size_of(parameter));
      }
    }
    const std::array<std::size_t, 2> all{tile_rows, count};
    const std::array<std::size_t, 2> group{entry.group, 1};
    cl_event event = nullptr;
    check_cl(clEnqueueNDRangeKernel(device_->queue.get(), entry.kernel.get(), 2, nullptr,
                                    all.data(), group.data(), 0, nullptr, &event),
             "clEnqueueNDRangeKernel");
    entry.last.reset(event);
    ++device_->launches;
  }

  void note_writes(const QueryRows& rows) {
    Visit(rows.core->directory, *rows.plan, rows.narrowing, rows.writes, Visit::Marks::all_rows)
        .close();
    auto resident = residents_.begin();
    for (const KernelParameter& parameter : text_.parameters) {
      if (parameter.is == KernelParameter::Is::written) {
        (*resident)->note_written(tiles_.chunks());
      }
      resident += takes_buffer(parameter) ? 1 : 0;
    }
  }

  KernelText text_;
  std::shared_ptr<ClDevice> device_;
  ClProgram program_;
  std::array<Entry, 2> entries_;
  Residency& residency_;
  std::vector<Resident*> residents_;
  std::vector<std::shared_ptr<const bool>> claims_;
  Tiles tiles_;
};

namespace {

/// A device needs a column of values, which a pooled component lacks. Null if there is none such.
const ComponentInfo* pooled_component(const KernelText& text) noexcept {
  for (const KernelParameter& parameter : text.parameters) {
    if (parameter.component != nullptr && parameter.component->storage == Storage::sparse) {
      return parameter.component;
    }
  }
  return nullptr;
}

} // namespace

Launcher::Launcher(const KernelText& text, gpu::Device device, const gpu::KernelOptions& options)
    : text_(text), device_(std::move(device)), options_(options) {}
Launcher::Launcher(Launcher&&) noexcept = default;
Launcher& Launcher::operator=(Launcher&&) noexcept = default;
Launcher::~Launcher() = default;

std::string Launcher::source() const { return opencl_source(text_); }

void Launcher::attach(World& world) {
  if (options_.backend == gpu::Backend::gpu && !device_) {
    fail(Errc::io, {.name = "Kernel", .type = text_.name},
         "Backend::gpu was asked for, but " + device_.description());
  }
  if (options_.backend != gpu::Backend::cpu && device_ && pooled_component(text_) == nullptr) {
    kernel_ = std::make_unique<DeviceKernel>(text_, device_.device_, host_of(Handles::core(world)));
  }
}

bool Launcher::run(const QueryRows& rows, std::span<const void* const> arguments) {
  const bool chooses = options_.backend == gpu::Backend::automatic;
  // Half of min_rows keeps it there, so that columns do not travel to and fro around the threshold.
  const bool on_device =
      kernel_ != nullptr &&
      (!chooses || count_matches(*Visit(*rows.plan, rows.narrowing).plan()) >=
                       options_.min_rows / (backend_ == gpu::Backend::gpu ? 2 : 1));
  if (const gpu::Backend now = on_device ? gpu::Backend::gpu : gpu::Backend::cpu;
      std::exchange(backend_, now) != now) {
    if (const ComponentInfo* pooled = pooled_component(text_);
        pooled != nullptr && options_.backend != gpu::Backend::cpu) {
      reason_ = std::string(pooled->name) + " is a bitmap component of more than " +
                std::to_string(largest_bitmap_value) + " bytes, which only the CPU can reach";
    } else if (!chooses || kernel_ == nullptr) {
      reason_ = chooses ? device_.description() : "that back end was asked for";
    } else {
      reason_ = (on_device ? "the matches reached min_rows, "
                           : "there are fewer matches than min_rows, ") +
                std::to_string(options_.min_rows);
    }
  }
  if (on_device) {
    kernel_->run(rows, arguments);
  }
  return on_device;
}

} // namespace muster::detail
