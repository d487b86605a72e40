#include "resources/string_table.hpp"

#include "query/selection.hpp"
#include "schema/handle_fields.hpp"
#include "storage/cells.hpp"
#include "world/state.hpp"

namespace muster {

namespace detail {

namespace {

/// Calls `visit(void*)` for each value of a declared type: in columns, links and resources.
template <class Visit>
void for_each_instance(WorldState& state, const TypeInfo& type, Visit visit) {
  const Component& component = *state.directory.known(*type.component);
  if (component.links) {
    component.links->for_each([&](const Graph::Edge& edge) { visit(edge.data); });
  } else {
    component.columns.for_each([&](const Column& column) {
      const Mask& held = column.in_table() ? state.store.chunk(column.chunk).live : column.present;
      for_each_word(held.summary, [&](std::size_t word) {
        for_each_row(word, held.words[word],
                     [&](std::uint32_t row) { visit(WholeValue(column, row).get()); });
      });
    });
  }
  state.resources.for_each(*type.resource->id, [&](std::string_view /*name*/, ResourceBody& body) {
    visit(type.resource->value_in(body));
  });
}

} // namespace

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
    known = texts_.emplace(InternedBits::of(key), Entry{std::pmr::string(text, &memory_), false})
                .first->second.text;
  }
  if (*known != text) {
    fail(Errc::limit, {.name = "intern", .label = text},
         "its 63-bit hash is that of \"" + std::string(*known) + '"');
  }
  return key;
}

StringMemory StringTable::measure() const {
  const std::shared_lock lock(mutex_);
  return {texts_.size(), memory_.bytes()};
}

std::size_t StringTable::rebuild(WorldState& state) {
  state.declarations.for_each([&](const RuntimeType& type) {
    if (!may_hold(type.schema(), ValueKind::interned)) {
      return;
    }
    for_each_instance(state, TypeAccess::info(type), [&](void* value) {
      for_each_handle<Interned>(type.schema(), value, [&](Interned interned) {
        if (const auto found = texts_.find(InternedBits::of(interned)); found != texts_.end()) {
          found->second.held = true;
        }
      });
    });
  });
  const std::size_t dropped = std::erase_if(texts_, [](auto& entry) { return !entry.second.held; });
  for (auto& [key, entry] : texts_) {
    entry.held = false;
  }
  texts_.rehash(0);
  dropped_ += dropped;
  return dropped;
}

} // namespace detail

Interned Interner::intern(std::string_view text) const {
  return detail::state_of(*world_, "intern").strings.intern(text);
}

std::string_view Interner::text(Interned interned) const {
  const std::optional<std::string_view> found =
      detail::state_of(*world_, "text").strings.find(interned);
  if (!found) {
    detail::fail(Errc::bad_argument, {"text"},
                 "this world has no such string: it is another world's, or compact dropped it "
                 "because no declared type held it");
  }
  return *found;
}

} // namespace muster
