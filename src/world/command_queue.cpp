#include "world/command_queue.hpp"

#include "base/unwind.hpp"
#include "storage/cells.hpp"

#include <new>

namespace muster::detail {
namespace {

const ComponentInfo& type_of_value(const Command& command, std::size_t at) noexcept {
  return command.bundle != nullptr ? command.bundle->parts[at].component->info
                                   : command.component->info.value_type();
}

} // namespace

const Value* CommandQueue::keep_plain(const ComponentInfo& type, const void* value) {
  auto* copy = static_cast<std::byte*>(values_.take(type.size, type.alignment));
  if (!type.tag) {
    copy_bytes(copy, static_cast<const std::byte*>(value), type.size);
  }
  return ::new (values_.take(sizeof(Value), alignof(Value))) Value{type.move, copy};
}

void CommandQueue::push_with_values(const Command& command) {
  const std::size_t count = value_count(command);
  auto* kept = static_cast<Value*>(values_.take(count * sizeof(Value), alignof(Value)));
  bool all_plain = true;
  std::size_t made = 0;
  OnExit undo([&] { destroy_values(command, {kept, made}); });
  for (; made < count; ++made) {
    const ComponentInfo& type = type_of_value(command, made);
    const Value& argument = command.values[made];
    void* value = values_.take(type.size, type.alignment);
    argument.construct_at(value);
    // A batch edit copies its one value to many entities.
    ::new (kept + made) Value{command.match != nullptr ? argument.ops : type.move, value};
    all_plain = all_plain && type.plain;
  }
  Command& queued = commands_.emplace_back(command);
  queued.values = kept;
  queued.owns_values = !all_plain;
  undo.dismiss();
}

void CommandQueue::destroy_values(const Command& command, std::span<const Value> values) noexcept {
  for (std::size_t at = 0; at < values.size(); ++at) {
    type_of_value(command, at).destroy(values[at].from);
  }
}

void CommandQueue::trim() noexcept {
  if (commands_.empty()) {
    release_if_empty(commands_);
    values_.release();
  }
}

} // namespace muster::detail
