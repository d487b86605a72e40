#pragma once

#include "base/arena.hpp"
#include "storage/cells.hpp"

#include <muster/edits/edit.hpp>

namespace muster::detail {

/// Copies or moves an edit's values into an arena, so that the edit can outlast its call. Returns
/// whether they will need end_values.
bool keep_values(Edit& edit, Arena& arena);
void end_values(const Edit& edit) noexcept;
/// Copies the values of a spawn whose key has a `packed_size`. They need no end.
Value* keep_packed(const BundleKey& key, const Value* values, Arena& arena);

/// Edits in call order, with the values that they carry. It keeps its memory when drained.
class EditQueue {
public:
  explicit EditQueue(std::pmr::memory_resource& memory) : room_(&memory), values_(memory) {}

  [[nodiscard]] bool empty() const noexcept { return next_ == room_.data(); }
  [[nodiscard]] std::size_t size() const noexcept {
    return static_cast<std::size_t>(next_ - room_.data());
  }

  /// It is inline and takes a value, so that the edit goes from registers to its place. Reading it
  /// back from the stack would stall on its narrow fields.
  MUSTER_INLINE void push(Edit edit) {
    if (edit.verb == Verb::spawn && edit.bundle().packed_size != 0) {
      edit.value.from = keep_packed(edit.bundle(), edit.values(), values_);
    } else if (edit.value.from != nullptr) {
      if (edit.verb != Verb::set || !edit.type()->plain) {
        push_with_values(Edit(edit));
        return;
      }
      const ComponentInfo& type = *edit.type();
      if (type.tag) { // It has no bytes, so any address will do.
        edit.value.from = this;
      } else {
        void* copy = values_.take(type.size, type.alignment);
        copy_bytes(static_cast<std::byte*>(copy), static_cast<std::byte*>(edit.value.from),
                   type.size);
        edit.value.from = copy;
      }
    }
    append(edit);
  }

  /// Passes the edits to `handle`, and then ends their values. Nothing may be pushed meanwhile.
  template <class Handle> void drain(Handle handle) noexcept {
    const std::span<const Edit> edits(room_.data(), next_);
    handle(edits);
    if (std::exchange(has_values_to_end_, false)) {
      std::ranges::for_each(edits, end_values);
    }
    next_ = room_.data();
    values_.rewind({});
  }

  /// Gives the memory back if nothing is queued.
  void trim() noexcept;

private:
  void push_with_values(const Edit& edit);

  MUSTER_INLINE void append(const Edit& edit) {
    if (next_ == room_.data() + room_.size()) [[unlikely]] {
      grow();
    }
    *next_++ = edit;
  }
  void grow();

  Vector<Edit> room_; ///< It is in use up to `next_`. g++ does not inline a vector's own push.
  Edit* next_ = nullptr;
  Arena values_;
  bool has_values_to_end_ = false;
};

} // namespace muster::detail
