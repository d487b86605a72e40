#include "storage/recycling.hpp"

#include "base/memory.hpp"
#include "base/unwind.hpp"

namespace muster::detail {

namespace {

bool recycles(const Component& component) noexcept {
  return component.stock.recycle && component.info.reset != nullptr;
}

void* make_new(Component& component, const Value& value) {
  Component::Stock& stock = component.stock;
  if (component.info.reset != nullptr) { // So that keeping it later cannot fail.
    reserve_more(stock.idle, stock.in_use + 1);
  }
  void* slot = component.pool.take();
  OnExit undo([&] { component.pool.give_back(slot); });
  value.construct_at(slot);
  undo.dismiss();
  return slot;
}

void end_for_good(Component& component, void* value) noexcept {
  if (!component.info.plain) {
    component.info.destroy(value);
  }
  component.pool.give_back(value);
}

} // namespace

void* make_pooled(Component& component, const Value& value) {
  Component::Stock& stock = component.stock;
  if (stock.source == nullptr && stock.idle.empty()) {
    void* made = make_new(component, value);
    ++stock.in_use;
    return made;
  }
  void* reused = stock.source != nullptr ? stock.source->take() : stock.idle.back();
  if (stock.source == nullptr) {
    stock.idle.pop_back();
  }
  ++stock.in_use;
  if (value.from != nullptr) {
    OnExit undo([&] { end_pooled(component, reused); });
    if (value.ops == component.info.copy && component.info.copy_over != nullptr) {
      component.info.copy_over(reused, value.from);
    } else {
      value.assign_to(reused);
    }
    undo.dismiss();
  }
  return reused;
}

void end_pooled(Component& component, void* value) noexcept {
  Component::Stock& stock = component.stock;
  --stock.in_use;
  if (stock.source != nullptr) {
    stock.source->give_back(value);
    return;
  }
  FirstError failed;
  if (recycles(component)) {
    failed.attempt([&] { component.info.reset(value); });
  }
  if (recycles(component) && !failed) {
    stock.idle.push_back(value);
  } else {
    end_for_good(component, value);
  }
}

void fill_pool(Component& component, std::size_t size) {
  Component::Stock& stock = component.stock;
  component.pool.reserve(size);
  while (recycles(component) && stock.in_use + stock.idle.size() < size) {
    void* made = make_new(component, *component.info.make);
    stock.idle.push_back(made);
  }
}

void drain_pool(Component& component, std::size_t size) noexcept {
  Component::Stock& stock = component.stock;
  while (!stock.idle.empty() && stock.in_use + stock.idle.size() > size) {
    void* value = stock.idle.back();
    stock.idle.pop_back();
    end_for_good(component, value);
  }
  if (stock.in_use == 0) {
    release_if_empty(stock.idle);
  }
}

} // namespace muster::detail
