#include "world/resource_store.hpp"

#include "base/fail.hpp"

namespace muster::detail {

Resources::ByName* Resources::names_of(const TypeId& type) const {
  ByName* names = by_type_.find(type);
  return names != nullptr ? names : by_type_.find_twin(type);
}

ResourceBody* Resources::find_even_hidden(const ResourceKey& key) const {
  const ByName* names = names_of(*key.type);
  if (names == nullptr) {
    return nullptr;
  }
  const auto entry = names->find(key.name);
  return entry != names->end() ? entry->second : nullptr;
}

void Resources::add(const ResourceKey& key, Box<ResourceBody> body) {
  ByName* names = names_of(*key.type);
  if (names == nullptr) {
    by_type_.reserve_one();
    names = types_.emplace_back(Box<ByName>::make(memory_, &memory_)).get();
    by_type_.insert(*key.type, *names);
  }
  reserve_more(held_);
  ResourceBody*& entry = names->emplace(key.name, nullptr).first->second;
  entry = body.get();
  held_.push_back({std::move(body), &entry});
}

void Resources::clear() noexcept {
  while (!held_.empty()) {
    const Held last = std::move(held_.back());
    held_.pop_back();
    *last.entry = nullptr;
  }
}

ResourceBody* find_resource(const Resources& resources, const ResourceKey& key) {
  return resources.find(key);
}

ResourceBody* find_resource_to_set(const Resources& resources, const ResourceKey& key) {
  return resources.find_even_hidden(key);
}

ResourceBody& require_resource(const Resources& resources, const ResourceKey& key) {
  ResourceBody* body = resources.find(key);
  if (body == nullptr) {
    fail(Errc::missing_resource, {"resource", key.type->name, {}, key.name},
         "there is no such resource; call set_resource first");
  }
  return *body;
}

void add_resource(Resources& resources, const ResourceKey& key, Box<ResourceBody> body) {
  resources.add(key, std::move(body));
}

} // namespace muster::detail
