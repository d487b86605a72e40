#include "world/command_queue.hpp"

#include "base/unwind.hpp"

#include <memory>

namespace muster::detail {
namespace {

const ComponentInfo& type_of_value(const Command& command, std::size_t at) noexcept {
  return command.bundle != nullptr ? command.bundle->parts[at].component->info
                                   : command.component->info;
}

} // namespace

void CommandQueue::push_with_values(Command command) {
  const std::size_t count = value_count(command);
  const Value* arguments = command.values;
  auto* kept = static_cast<Value*>(values_.take(count * sizeof(Value), alignof(Value)));
  command.values = kept;
  std::size_t made = 0;
  OnExit undo([&] { destroy_values(command, made); });
  for (; made < count; ++made) {
    const ComponentInfo& type = type_of_value(command, made);
    void* value = values_.take(type.size, type.alignment);
    arguments[made].construct_at(value);
    // A batch edit hands its one value to many entities.
    std::construct_at(kept + made, Value{command.match != nullptr ? arguments[made].ops : type.move, value});
    command.owns_values = command.owns_values || !type.plain;
  }
  commands_.push_back(command);
  undo.dismiss();
}

void CommandQueue::destroy_values(const Command& command, std::size_t count) noexcept {
  for (std::size_t at = 0; at < count; ++at) {
    type_of_value(command, at).destroy(command.values[at].from);
  }
}

void CommandQueue::trim() noexcept {
  if (commands_.empty()) {
    release_if_empty(commands_);
    values_.release();
  }
}

} // namespace muster::detail
