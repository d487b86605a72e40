#pragma once

#include "base/unwind.hpp"
#include "world/command.hpp"

namespace muster::detail {

/// The destroy, enable and disable calls that were queued during each_flexible loops, by entity.
class Withdrawals {
public:
  Withdrawals(std::pmr::memory_resource& memory, const EntityIndex& entities)
      : entities_(entities), notes_(&memory), newest_(&memory) {}

  /// Returns the number of the first note that concerns the new loop.
  std::size_t begin_loop() noexcept {
    ++loops_;
    return notes_.size();
  }
  void end_loop() noexcept;

  /// Runs `push`, and notes the command if a loop needs it. If either fails, neither has happened.
  template <class Push> void note(const Command& command, Push push) {
    if (loops_ == 0) [[likely]] {
      push();
      return;
    }
    const std::size_t before = notes_.size();
    OnExit undo([&] { truncate(before); });
    note(command);
    push();
    undo.dismiss();
  }

  /// Whether the notes from `first_note` on end the match of an entity that matches now.
  [[nodiscard]] bool withdrawn(const Match& match, Entity entity,
                               std::size_t first_note) const noexcept;

  void trim() noexcept;

private:
  struct Note {
    Edit edit;
    std::uint32_t slot;
    const Component* component;
    std::size_t earlier; ///< Like `newest_`, for the entity's note before this one.
  };

  void note(const Command& command);
  void note(const Command& command, Entity entity);
  void truncate(std::size_t count) noexcept;

  const EntityIndex& entities_;
  std::size_t loops_ = 0;
  Vector<Note> notes_;
  Vector<std::size_t> newest_; ///< By slot: one more than the number of its last note, or zero.
};

} // namespace muster::detail
