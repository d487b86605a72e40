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

  /// Copies or moves the command's values into the queue.
  void push(const Command& command) {
    if (command.edit == Edit::spawn || command.edit == Edit::set) {
      push_with_values(command);
    } else {
      commands_.push_back(command);
    }
  }

  /// Passes each command to `handle` and then ends its values. Nothing may be pushed meanwhile.
  template <class Handle> void drain(Handle handle) noexcept {
    for (const Command& command : commands_) {
      handle(command);
      if (command.owns_values) {
        destroy_values(command, value_count(command));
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
  static void destroy_values(const Command& command, std::size_t count) noexcept;
  void push_with_values(Command command);

  Vector<Command> commands_;
  Arena values_;
};

} // namespace muster::detail
