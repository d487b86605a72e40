#pragma once

#include "gpu/cl_device.hpp"
#include "world/host.hpp"

#include <muster/edits/counted_ref.hpp>

#include <mutex>
#include <vector>

namespace muster::detail {

/// The copies on a device of one component's columns, or of the chunks' handles: one buffer, with
/// a slot for each chunk. Where a column is `newer_on_remote`, the device has the newer values.
class Resident final : public Remote {
public:
  /// `component` is null for the handles.
  Resident(Host& world, ClDevice& device, std::mutex& mutex, Component* component);
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  ~Resident() = default;

  void fetch(const Column& column) noexcept override;
  void fetch(std::span<const Chunk* const> chunks) noexcept override;

  // The caller of these holds the mutex.

  /// Makes the device's copies of these chunks current. Returns whether it has queued an upload.
  bool send(std::span<const Chunk* const> chunks);
  [[nodiscard]] std::size_t offset_of(const Chunk& chunk) const noexcept {
    return slots_[chunk.id % Location::remnant_chunk].offset;
  }
  [[nodiscard]] cl_mem buffer() const noexcept { return buffer_.get(); }
  /// After a kernel was launched, and its rows were marked.
  void note_written(std::span<const Chunk* const> chunks) noexcept;
  void release_unused();

  [[nodiscard]] const Component* component() const noexcept { return component_; }
  std::shared_ptr<const bool> users = std::make_shared<bool>(); ///< Each kernel holds a copy.

private:
  struct Slot {
    std::uint64_t birth = 0; ///< Of its chunk. Zero for none.
    std::uint64_t version = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
    bool current = false;
  };

  [[nodiscard]] Column* column_in(const Chunk& chunk) const noexcept {
    return component_ != nullptr ? component_->columns.find(chunk.id) : nullptr;
  }
  [[nodiscard]] std::size_t bytes_in(const Chunk& chunk) const noexcept;
  Slot& slot_of(const Chunk& chunk);
  void note_host_writes() noexcept;
  /// Moves the slots that are still of use to a new buffer, with room after them.
  void repack(std::size_t needed, bool spare);
  /// `for_each(visit)` passes each column that is wanted.
  template <class ForEach> void bring_back(ForEach for_each);

  Host& world_;
  ClDevice& device_;
  std::mutex& mutex_;
  Component* component_;
  CountedRef<WriteCursor> writes_;
  ClBuffer buffer_;
  std::size_t used_ = 0;
  std::vector<Slot> slots_; ///< By chunk id.
};

/// All that one world keeps on its device. It lasts as long as the world, as columns may be newer
/// on the device after the last kernel has gone.
class Residency final : public Attachment {
public:
  /// Error: bad_argument, if the world uses another device.
  static Residency& of(Host& world, const std::shared_ptr<ClDevice>& device);
  static constexpr std::string_view sole_role = "residency";

  Residency(Host& world, std::shared_ptr<ClDevice> device)
      : world_(world), device_(std::move(device)) {}

  Resident& resident(Component* component);
  void release_unused();

  void finalize(FirstError& /*error*/) noexcept override {}
  void trim() noexcept override;

  std::mutex mutex;

private:
  Host& world_;
  std::shared_ptr<ClDevice> device_;
  std::vector<std::unique_ptr<Resident>> residents_;
};

} // namespace muster::detail
