#include "remote/undo_stack.hpp"

#include "remote/limits.hpp"
#include "remote/request.hpp"

namespace muster::detail::web {

std::shared_ptr<UndoStack> UndoStack::attach(Host& host) {
  auto stack = std::make_shared<UndoStack>();
  std::erase_if(host.attachments.outside_values, [](const auto& one) { return one.expired(); });
  host.attachments.outside_values.emplace_back(stack);
  return stack;
}

Entity UndoStack::perform(Host& host, std::string label, const Action& action) {
  Successors none; // A request means the handles that it names.
  Action inverse = action.make(host, none);
  const Entity made = inverse.made;
  redo_.clear();
  if (inverse.make) {
    undo_.push_back({std::move(label), std::move(inverse)});
    undo_.size() > limits::undo_steps ? undo_.pop_front() : void();
  }
  return made;
}

Entity UndoStack::step(Host& host, Direction direction) {
  const bool undoes = direction == Direction::undo;
  std::deque<Step>& from = undoes ? undo_ : redo_;
  const std::string verb = undoes ? "undo" : "redo";
  if (from.empty()) {
    throw Refusal(409, "there is nothing to " + verb);
  }
  // If memory runs out, the step stays for another try.
  Step step = from.back();
  try {
    step.action = step.action.make(host, successors_);
  } catch (const std::runtime_error& error) {
    from.pop_back();
    throw Refusal(409, "cannot " + verb + " \"" + step.label + "\" any more: " + error.what());
  }
  from.pop_back();
  return (undoes ? redo_ : undo_).emplace_back(std::move(step)).action.made;
}

std::string UndoStack::label(Direction direction) const {
  const std::deque<Step>& steps = direction == Direction::undo ? undo_ : redo_;
  return steps.empty() ? "" : steps.back().label;
}

void UndoStack::clear() noexcept {
  undo_.clear();
  redo_.clear();
  successors_ = {};
}

} // namespace muster::detail::web
