#include "world/withdrawals.hpp"

#include "base/unwind.hpp"

namespace muster::detail {

void Withdrawals::end_loop() noexcept {
  if (--loops_ == 0) {
    truncate(0);
  }
}

void Withdrawals::truncate(std::size_t count) noexcept {
  for (; notes_.size() > count; notes_.pop_back()) {
    newest_[notes_.back().slot] = notes_.back().earlier;
  }
}

void Withdrawals::note_and_push(const Command& command, CommandQueue& queue) {
  OnExit undo([this, before = notes_.size()] { truncate(before); });
  note(command);
  queue.push(command);
  undo.dismiss();
}

void Withdrawals::note(const Command& command) {
  if (command.edit != Edit::destroy && command.edit != Edit::enable &&
      command.edit != Edit::disable) {
    return;
  }
  newest_.resize(entities_.slot_count());
  if (command.match != nullptr) {
    command.match->for_each_entity([&](Entity entity) { note(command, entity); });
  } else if (entities_.locate(command.entity).alive()) {
    note(command, command.entity);
  }
}

void Withdrawals::note(const Command& command, Entity entity) {
  std::size_t& newest = newest_[entity.index()];
  notes_.push_back({command.edit, entity.index(), command.component, newest});
  newest = notes_.size();
}

bool Withdrawals::withdrawn(const Match& match, Entity entity,
                            std::size_t first_note) const noexcept {
  if (notes_.size() == first_note || newest_[entity.index()] <= first_note) {
    return false;
  }
  const auto newest_that = [&](auto fits) -> const Note* {
    for (std::size_t at = newest_[entity.index()]; at > first_note; at = notes_[at - 1].earlier) {
      if (fits(notes_[at - 1])) {
        return &notes_[at - 1];
      }
    }
    return nullptr;
  };
  if (newest_that([](const Note& note) { return note.edit == Edit::destroy; }) != nullptr) {
    return true;
  }
  return !match.contains(entity, [&](const Component* component) {
    const Note* last = newest_that([&](const Note& note) { return note.component == component; });
    return last != nullptr && last->edit == Edit::disable;
  });
}

void Withdrawals::trim() noexcept {
  newest_.clear();
  release_if_empty(newest_);
  release_if_empty(notes_);
}

} // namespace muster::detail
