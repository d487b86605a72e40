#pragma once

#include "world/command_queue.hpp"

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

  [[nodiscard]] bool wanted() const noexcept { return loops_ != 0; }
  /// Notes a command and queues it. If either fails, neither has happened.
  void note_and_push(const Command& command, CommandQueue& queue);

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
