#include "resources/string_table.hpp"

#include "base/fail.hpp"

namespace muster::detail {

Interned StringTable::key_of(std::string_view text) noexcept {
  return InternedBits::make(text.empty() ? 0 : mix_hash(hash_text(text), 1) | 1U);
}

std::optional<std::string_view> StringTable::find(Interned interned) const {
  if (interned == Interned{}) {
    return "";
  }
  const std::shared_lock lock(mutex_);
  const auto found = texts_.find(InternedBits::of(interned));
  return found != texts_.end() ? std::optional<std::string_view>(found->second.text) : std::nullopt;
}

Interned StringTable::intern(std::string_view text) {
  const Interned key = key_of(text);
  std::optional<std::string_view> known = find(key);
  if (!known) {
    const std::scoped_lock lock(mutex_);
    reserve_more(in_order_);
    const auto [entry, fresh] =
        texts_.emplace(InternedBits::of(key), Entry{std::pmr::string(text, &memory_), false});
    known = entry->second.text;
    fresh ? in_order_.push_back(*known) : void();
  }
  if (*known != text) {
    fail(Errc::limit, {.name = "intern", .label = text},
         "its 63-bit hash is that of \"" + std::string(*known) + '"');
  }
  return key;
}

std::pair<std::size_t, std::size_t> StringTable::measure() const {
  const std::shared_lock lock(mutex_);
  return {texts_.size(), memory_.bytes()};
}

void StringTable::mark_held(Interned interned) noexcept {
  if (const auto found = texts_.find(InternedBits::of(interned)); found != texts_.end()) {
    found->second.held = true;
  }
}

std::size_t StringTable::rebuild() {
  const std::size_t dropped = std::erase_if(texts_, [](auto& entry) { return !entry.second.held; });
  rebuilds_ += dropped != 0 ? 1 : 0;
  in_order_.resize(dropped != 0 ? 0 : in_order_.size());
  for (auto& [key, entry] : texts_) {
    entry.held = false;
    dropped != 0 ? in_order_.push_back(entry.text) : void();
  }
  in_order_.shrink_to_fit();
  texts_.rehash(0);
  return dropped;
}

} // namespace muster::detail
