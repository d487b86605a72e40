#include "edits/edit_queue.hpp"

#include "base/unwind.hpp"

#include <new>

namespace muster::detail {
namespace {

// A batch edit copies its one value to many entities, and any other edit moves its own.
MUSTER_INLINE Value keep_value(const ComponentInfo& type, const Value& value, bool is_batch,
                               Arena& arena) {
  void* kept = arena.take(type.size, type.alignment);
  if (!type.plain) {
    value.construct_at(kept);
  } else if (!type.tag) {
    copy_bytes(static_cast<std::byte*>(kept), static_cast<std::byte*>(value.from), type.size);
  }
  return {is_batch ? value.ops : type.move, kept};
}

void end_each(std::span<const ComponentInfo* const> types, const Value* values) noexcept {
  for (const ComponentInfo* type : types) {
    type->plain ? void() : type->destroy(values->from);
    ++values;
  }
}

} // namespace

Value* keep_packed(const BundleKey& key, const Value* values, Arena& arena) {
  const std::size_t head = key.components.size() * sizeof(Value);
  auto* kept = static_cast<Value*>(arena.take(head + key.packed_size, BundleKey::packed_alignment));
  Value* next = kept;
  std::byte* bytes = reinterpret_cast<std::byte*>(kept) + head;
  for (const ComponentInfo* type : key.components) {
    ::new (next++) Value{type->move, bytes};
    type->tag ? void() : copy_bytes(bytes, static_cast<const std::byte*>(values->from), type->size);
    bytes += align_up(type->size, BundleKey::packed_alignment);
    ++values;
  }
  return kept;
}

bool keep_values(Edit& edit, Arena& arena) {
  if (edit.value.from == nullptr) {
    return false;
  }
  if (edit.verb != Verb::spawn) {
    const ComponentInfo& type = edit.type()->value_type();
    edit.value = keep_value(type, edit.value, edit.is_batch, arena);
    return !type.plain;
  }
  const std::span<const ComponentInfo* const> types = edit.bundle().components;
  if (edit.bundle().packed_size != 0) {
    edit.value.from = keep_packed(edit.bundle(), edit.values(), arena);
    return false;
  }
  auto* kept = static_cast<Value*>(arena.take(types.size() * sizeof(Value), alignof(Value)));
  bool all_plain = true;
  std::size_t made = 0;
  OnExit undo([&] { end_each(types.first(made), kept); });
  for (; made < types.size(); ++made) {
    ::new (kept + made) Value(keep_value(*types[made], edit.values()[made], false, arena));
    all_plain = all_plain && types[made]->plain;
  }
  undo.dismiss();
  edit.value.from = kept;
  return !all_plain;
}

void end_values(const Edit& edit) noexcept {
  if (edit.verb == Verb::spawn) {
    end_each(edit.bundle().components, edit.values());
  } else if (edit.value.from != nullptr && !edit.type()->value_type().plain) {
    edit.type()->value_type().destroy(edit.value.from);
  }
}

// The constructors may queue calls of their own, so the edit takes its place after them.
void EditQueue::push_with_values(const Edit& edit) {
  Edit kept = edit;
  has_values_to_end_ = keep_values(kept, values_) || has_values_to_end_;
  OnExit undo([&] { end_values(kept); });
  append(kept);
  undo.dismiss();
}

void EditQueue::grow() {
  const std::size_t used = size();
  room_.resize(std::max<std::size_t>(4, 2 * used));
  next_ = room_.data() + used;
}

void EditQueue::trim() noexcept {
  if (empty()) {
    room_.clear();
    release_if_empty(room_);
    next_ = room_.data();
    values_.release();
  }
}

} // namespace muster::detail
