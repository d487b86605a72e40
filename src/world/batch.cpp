#include "world/apply.hpp"

#include <muster/world/query_support.hpp>

namespace muster::detail {
namespace {

// Sets each selected word of `mask` to `combine(old word, selected rows, word number)`.
template <class Combine> void edit_words(Mask& mask, const Selection& rows, Combine combine) {
  Word* const words = mask.words;
  Word filled = 0;
  for_each_word(rows.summary, [&](std::size_t word) {
    words[word] = combine(words[word], rows.words[word], word);
    filled |= Word{words[word] != 0} << word;
  });
  mask.summary = (mask.summary & ~rows.summary) | filled;
}

void clear_words(Mask& mask, const Selection& rows) {
  if (mask.any()) {
    edit_words(mask, rows, [](Word old, Word selected, auto) { return old & ~selected; });
  }
}

void put_words(Chunk& chunk, const Selection& rows, const Command& command) {
  Word any = 0;
  for_each_word(rows.summary, [&](std::size_t word) { any |= rows.words[word]; });
  if (any == 0 || chunk.holds_remnants()) {
    return;
  }
  Column& column = chunk.masked_column(*command.component);
  if (command.component->info.tag) {
    edit_words(column.present, rows, [](Word old, Word selected, auto) { return old | selected; });
    return;
  }
  for_each_word(rows.summary, [&](std::size_t word) {
    const Word kept = command.edit == Edit::add ? column.present.words[word] : 0;
    for_each_row(word, rows.words[word] & ~kept, [&](std::uint32_t row) {
      command.values->construct_at(column.cell(row));
      column.present.set(row);
    });
  });
}

void edit_chunk(Chunk& chunk, const Selection& rows, const Command& command) {
  if (command.edit == Edit::add || command.edit == Edit::set) {
    put_words(chunk, rows, command);
    return;
  }
  Column* column = command.component->columns.find(chunk.id);
  if (column == nullptr || chunk.holds_remnants()) {
    return;
  }
  if (command.edit == Edit::disable) {
    chunk.may_have_disabled = true;
    edit_words(column->disabled, rows, [&](Word old, Word selected, std::size_t word) {
      return old | (column->in_table() ? selected : selected & column->present.words[word]);
    });
    return;
  }
  clear_words(column->disabled, rows);
  if (command.edit == Edit::remove) {
    clear_words(column->present, rows);
  }
}

bool is_switch(const Command& command) noexcept {
  return command.edit == Edit::enable || command.edit == Edit::disable;
}

bool works_on_words(const Command& command) noexcept {
  const Component* component = command.component;
  return component != nullptr && component->info.marker == Marker::none &&
         component->observers == 0 && !component->tracked &&
         (is_switch(command) ||
          (component->info.storage == Storage::bitmap && component->has_plain_cells()));
}

void apply_one_by_one(WorldState& state, const Command& command) {
  const Scratch scratch(state);
  Vector<Entity> matches(&scratch.memory());
  matches.reserve(command.match->count());
  command.match->for_each_entity([&](Entity entity) { matches.push_back(entity); });

  Command single = command;
  single.match = nullptr;
  single.continued = command.edit != Edit::remove && command.edit != Edit::destroy &&
                     state.rules.rivals(*command.component).empty();
  for (const Entity entity : matches) {
    if (!is_switch(command) || state.directory.find(*command.component, entity) != nullptr) {
      single.entity = entity;
      state.timing.error.attempt([&] { apply(state, single); });
    }
  }
  state.hooks.run_due(state.timing.error);
}

} // namespace

void apply_to_matches(WorldState& state, const Command& command) {
  if (!works_on_words(command)) {
    apply_one_by_one(state, command);
    return;
  }
  command.match->for_each_selection([&](Chunk& chunk, const Selection& rows) {
    state.timing.error.attempt([&] { edit_chunk(chunk, rows, command); });
  });
}

} // namespace muster::detail
