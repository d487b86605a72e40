#pragma once

#include "base/arena.hpp"
#include "world/command.hpp"

namespace muster::detail {

/// Commands in call order, with the values that they carry. It keeps its memory when drained.
class CommandQueue {
public:
  explicit CommandQueue(std::pmr::memory_resource& memory) : commands_(&memory), values_(memory) {}

  [[nodiscard]] bool empty() const noexcept { return commands_.empty(); }
  [[nodiscard]] std::size_t size() const noexcept { return commands_.size(); }

  /// Copies or moves the command's values into the queue. Inline and by value, so that the command
  /// goes from registers to its place: read back from the stack, it stalls on its narrow fields.
  MUSTER_INLINE void push(Command command) {
    if (command.edit == Edit::set && command.component->info.plain && command.match == nullptr) {
      command.values = keep_plain(command.component->info, command.values->from);
    } else if (command.edit == Edit::set || command.edit == Edit::spawn ||
               command.edit == Edit::relink) {
      push_with_values(Command(command));
      return;
    }
    commands_.emplace_back() = command;
  }

  /// Passes each command to `handle` and then ends its values. Nothing may be pushed meanwhile.
  template <class Handle> void drain(Handle handle) noexcept {
    for (const Command& command : commands_) {
      handle(command);
      if (command.owns_values) {
        destroy_values(command, {command.values, value_count(command)});
      }
    }
    commands_.clear();
    values_.rewind({});
  }

  /// Gives the memory back if nothing is queued.
  void trim() noexcept;

private:
  static std::size_t value_count(const Command& command) noexcept {
    return command.bundle != nullptr ? command.bundle->parts.size() : 1;
  }
  static void destroy_values(const Command& command, std::span<const Value> values) noexcept;
  void push_with_values(const Command& command);
  const Value* keep_plain(const ComponentInfo& type, const void* value);

  Vector<Command> commands_;
  Arena values_;
};

} // namespace muster::detail
