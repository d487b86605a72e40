#include "snapshot/restore_rows.hpp"

#include "query/selection.hpp"
#include "snapshot/capture.hpp"
#include "snapshot/compare.hpp"
#include "snapshot/restore.hpp"
#include "storage/rows.hpp"

namespace muster::detail {

namespace {

using Words = std::array<Word, max_chunk_words>;

/// Calls `visit(row)` for each bit of `bits(word)`.
template <class Bits, class Visit> void for_each_bit(const Chunk& chunk, Bits bits, Visit visit) {
  for (std::size_t word = 0; word < words_for(chunk.capacity); ++word) {
    for_each_row(word, bits(word), visit);
  }
}

void read_bits(const Bits* bits, std::size_t first, const Chunk& chunk, Words& out) noexcept {
  if (bits != nullptr && !bits->words.empty()) {
    bits->read(first, chunk.capacity, out.data());
  } else {
    std::fill_n(out.begin(), words_for(chunk.capacity), 0);
  }
}

bool has_bits(const Mask& mask, const Chunk& chunk, const Words& words) noexcept {
  return std::equal(mask.words, mask.words + words_for(chunk.capacity), words.begin());
}

void store_bits(Mask& mask, Chunk& chunk, const Words& words) noexcept {
  for (std::uint32_t word = 0; word < words_for(chunk.capacity); ++word) {
    mask.store(word, words[word]);
  }
}

void restore_switches(Mask& disabled, Chunk& chunk, const Bits* bits, std::size_t first) noexcept {
  Words words;
  read_bits(bits, first, chunk, words);
  store_bits(disabled, chunk, words);
  chunk.may_have_disabled = chunk.may_have_disabled || disabled.any();
}

const Mask& held_by(const Column& column, const Chunk& chunk) noexcept {
  return column.in_table() ? chunk.live : column.present;
}

bool same_value(const Component& component, const void* one, const void* other) {
  if (component.info.tag ||
      (component.info.plain && std::memcmp(one, other, component.info.size) == 0)) {
    return true;
  }
  // `other` may lie unaligned in a save, but only if it has no padding, and then the bytes decide.
  const bool aligned = reinterpret_cast<std::uintptr_t>(other) % component.info.alignment == 0;
  return aligned && component.schema != nullptr && equal_values(*component.schema, one, other);
}

} // namespace

void RowRestorer::plan(WorldState& state, Image& image, const Mirror* mirror) {
  state_ = &state;
  mirror_ = mirror;
  moves_rows_ = false;
  table_by_archetype_.clear();
  for (const Image::Table& table : image.tables) {
    if (table.rows() != 0) {
      Archetype& archetype = archetype_for(state, table);
      state.store.reserve_rows(archetype, table.rows() - std::min(table.rows(), archetype.size()));
      table_by_archetype_.resize(state.store.archetypes().size());
      table_by_archetype_[archetype.serial] = &table;
    }
  }
  table_by_archetype_.resize(state.store.archetypes().size());
  for (const Archetype* archetype : state.store.archetypes_in_order()) {
    std::size_t first_row = 0;
    for (Chunk* chunk : archetype->chunks()) {
      const Image::Table* table = table_by_archetype_[archetype->serial];
      plan_chunk(*chunk, table != nullptr && first_row < table->rows() ? table : nullptr,
                 first_row);
      first_row += chunk->capacity;
    }
  }
  for (const ChunkJob& job : chunks_) {
    for (ColumnJob& column : columns_of(job)) {
      if (!column.whole && column.source != nullptr) {
        plan_arrivals(job, column);
      }
    }
  }
  if (moves_rows_) {
    plan_transients();
  }
}

void RowRestorer::plan_chunk(Chunk& chunk, const Image::Table* table, std::size_t first_row) {
  if (table == nullptr && chunk.size == 0) {
    return;
  }
  const std::size_t id = chunk.id % Location::remnant_chunk;
  job_by_chunk_.resize(std::max(job_by_chunk_.size(), id + 1));
  job_by_chunk_[id] = static_cast<std::uint32_t>(chunks_.size());
  ChunkJob& job = chunks_.emplace_back();
  job.chunk = &chunk;
  job.table = table;
  job.first_row = first_row;
  job.first_column = job.end_column = columns_.size();
  read_bits(table != nullptr ? &table->live : nullptr, first_row, chunk, job.live);
  job.same_rows = table != nullptr && mirror_ != nullptr && mirror_->has_rows_of(chunk, first_row);
  for (std::size_t word = 0; word < words_for(chunk.capacity); ++word) {
    Word& stay = job.stay[word] = job.live[word] & chunk.live.words[word];
    const Entity* now = chunk.entities + (word * word_bits);
    if (!job.same_rows && stay != 0) {
      const Entity* then = table->entities.data() + first_row + (word * word_bits);
      if (stay != full_word || std::memcmp(now, then, word_bits * sizeof(Entity)) != 0) {
        for_each_row(0, stay, [&](std::uint32_t bit) {
          stay &= now[bit] == then[bit] ? full_word : ~bit_of(bit);
        });
      }
    }
  }
  job.same_rows = has_bits(chunk.live, chunk, job.stay) && has_bits(chunk.live, chunk, job.live);
  moves_rows_ = moves_rows_ || !job.same_rows;
  for (const Image::Column& source :
       table != nullptr ? std::span(table->columns) : std::span<const Image::Column>()) {
    const std::size_t end = std::min(table->rows(), first_row + chunk.capacity);
    if (!source.image_type->in_table() && source.held.find(true, first_row, end) != end) {
      chunk.masked_column(*source.image_type->component);
    }
  }
  chunk.for_each_column([&](Column& column) { plan_column(job, column); });
  job.end_column = columns_.size();
}

void RowRestorer::plan_column(const ChunkJob& job, Column& column) {
  const Component& component = *column.component;
  const Chunk& chunk = *job.chunk;
  if (component.info.marker == Marker::remnant ||
      (component.info.transient && (job.same_rows || !column.present.any()))) {
    return;
  }
  const Image::Column* source = nullptr;
  for (const Image::Column& other :
       job.table != nullptr ? std::span(job.table->columns) : std::span<const Image::Column>()) {
    source = other.image_type->component == &component ? &other : source;
  }
  Words held;
  Words disabled;
  read_bits(source != nullptr ? &source->held : nullptr, job.first_row, chunk, held);
  read_bits(source != nullptr ? &source->disabled : nullptr, job.first_row, chunk, disabled);
  if (component.info.transient) {
    std::transform(column.present.words, column.present.words + words_for(chunk.capacity),
                   job.stay.begin(), held.begin(), std::bit_and<>());
  } else if (job.same_rows && has_bits(held_by(column, chunk), chunk, held) &&
             has_bits(column.disabled, chunk, disabled) &&
             (component.info.tag || !held_by(column, chunk).any() ||
              (mirror_ != nullptr && mirror_->has_rows_of(chunk, job.first_row) &&
               mirror_->has_values_of(column)))) {
    return;
  }
  const bool heard = (component.tracked && component.tracker->listeners != 0) ||
                     state_->removals.reports(component);
  columns_.push_back(
      {&column,
       source,
       component.info.plain && !component.is_sparse() && !component.info.transient && !heard,
       held,
       {}});
}

void RowRestorer::claim(const Column& column, std::uint32_t row) noexcept {
  for (ColumnJob& job :
       columns_of(chunks_[job_by_chunk_[column.chunk % Location::remnant_chunk]])) {
    if (job.column == &column) {
      job.claimed[row / word_bits] |= bit_of(row);
    }
  }
}

void* RowRestorer::stage(const ComponentInfo& info) {
  return staging_.take(info.size, info.alignment);
}

void RowRestorer::plan_arrivals(const ChunkJob& job, ColumnJob& column) {
  for_each_bit(
      *job.chunk, [&](std::size_t word) { return column.held[word]; },
      [&](std::uint32_t row) { plan_arrival(job, column, row); });
}

void RowRestorer::plan_arrival(const ChunkJob& job, const ColumnJob& column, std::uint32_t row) {
  Component& component = *column.column->component;
  const ComponentInfo& info = component.info;
  const Location location =
      state_->directory.entities.locate(job.table->entities[job.first_row + row]);
  const Column* old = component.columns.find(location.chunk());
  auto* value = const_cast<std::byte*>(column.source->at(job.first_row + row));
  Arrival arrival{column.column, row, Arrival::News::added};
  if (old != nullptr && old->holds(location.row())) {
    const bool same = same_value(component, WholeValue(*old, location.row()).get(), value);
    if (same && old == column.column && location.row() == row) {
      return;
    }
    arrival.news = same ? Arrival::News::none : Arrival::News::changed;
    arrival.pooled = component.is_sparse() ? component.value_in(*old, location.row()) : nullptr;
    if (component.tracked) {
      arrival.added = old->stamps->added.of(location.row());
      arrival.changed = old->stamps->changed.of(location.row());
    }
    claim(*old, location.row());
  }
  arrivals_.reserve(arrivals_.size() == arrivals_.capacity() ? (2 * arrivals_.size()) + 1 : 0);
  if (arrival.pooled == nullptr || arrival.news != Arrival::News::none) {
    void* staged = stage(info);
    info.plain ? void(std::memcpy(staged, value, info.tag ? 0 : info.size))
               : Value{mirror_ != nullptr ? info.copy : info.move, value}.construct_at(staged);
    arrival.staged = staged;
  }
  Arrival& kept = arrivals_.emplace_back(arrival);
  if (component.is_sparse() && kept.news == Arrival::News::added) {
    kept.pooled = make_pooled(component, {info.move, kept.staged});
    info.destroy(std::exchange(kept.staged, nullptr));
  }
}

std::unordered_map<Entity, Row> RowRestorer::list_new_rows() const {
  std::unordered_map<Entity, Row> rows;
  for (const ChunkJob& job : chunks_) {
    for_each_bit(
        *job.chunk, [&](std::size_t word) { return job.live[word] & ~job.stay[word]; },
        [&](std::uint32_t row) {
          rows[job.table->entities[job.first_row + row]] = {job.chunk, row};
        });
  }
  return rows;
}

void RowRestorer::plan_transient(ColumnJob& column, std::uint32_t row, Row to) {
  const Column& old = *column.column;
  Component& component = *old.component;
  if (to.chunk->holds_remnants() && !component.info.retained) {
    return;
  }
  Arrival arrival{&to.chunk->masked_column(component), to.index, Arrival::News::none,
                  old.is_disabled(row)};
  arrival.pooled = component.is_sparse() ? component.value_in(old, row) : stage(component.info);
  arrival.old_column = &old;
  arrival.old_row = row;
  arrival.added = component.tracked ? old.stamps->added.of(row) : 0;
  arrival.changed = component.tracked ? old.stamps->changed.of(row) : 0;
  arrivals_.push_back(arrival);
  column.claimed[row / word_bits] |= bit_of(row);
}

void RowRestorer::plan_transients() {
  const auto is_transient = [](const ColumnJob& column) {
    return column.column->component->info.transient && !column.column->component->links;
  };
  if (std::ranges::none_of(columns_, is_transient)) {
    return;
  }
  const std::unordered_map<Entity, Row> new_rows = list_new_rows();
  for (const ChunkJob& job : chunks_) {
    for (ColumnJob& column : columns_of(job)) {
      const auto leaving = [&](std::size_t word) {
        return is_transient(column) ? column.column->present.words[word] & ~job.stay[word] : 0;
      };
      for_each_bit(*job.chunk, leaving, [&](std::uint32_t row) {
        if (const auto found = new_rows.find(job.chunk->entities[row]); found != new_rows.end()) {
          plan_transient(column, row, found->second);
        }
      });
    }
  }
}

void RowRestorer::list_affected(std::vector<Entity>& entities) const {
  for (const ChunkJob& job : chunks_) {
    const Chunk& chunk = *job.chunk;
    Words differ{};
    const auto compare = [&](const Mask& mask, const Bits* bits) {
      Words words;
      read_bits(bits, job.first_row, chunk, words);
      for (std::size_t word = 0; word < words_for(chunk.capacity); ++word) {
        differ[word] |= mask.words[word] ^ words[word];
      }
    };
    compare(chunk.disabled, job.table != nullptr ? &job.table->disabled : nullptr);
    for (const ColumnJob& column :
         std::span(columns_).subspan(job.first_column, job.end_column - job.first_column)) {
      compare(held_by(*column.column, chunk),
              column.source != nullptr ? &column.source->held : nullptr);
      compare(column.column->disabled,
              column.source != nullptr ? &column.source->disabled : nullptr);
    }
    for_each_bit(
        chunk,
        [&](std::size_t word) { return chunk.live.words[word] & (differ[word] | ~job.stay[word]); },
        [&](std::uint32_t row) { entities.push_back(chunk.entities[row]); });
    for_each_bit(
        chunk, [&](std::size_t word) { return job.live[word] & ~job.stay[word]; },
        [&](std::uint32_t row) { entities.push_back(job.table->entities[job.first_row + row]); });
  }
}

void RowRestorer::end_old_values(const ChunkJob& job, const ColumnJob& column) noexcept {
  Column& cells = *column.column;
  const Component& component = *cells.component;
  if (column.whole && component.observers == 0) {
    return;
  }
  const Word* held = held_by(cells, *job.chunk).words;
  const auto leaving = [&](std::size_t word) {
    return held[word] & (column.claimed[word] | ~(job.stay[word] & column.held[word]));
  };
  for_each_bit(*job.chunk, leaving, [&](std::uint32_t row) {
    const Entity entity = job.chunk->entities[row];
    const bool survives = test_bit(column.claimed.data(), row);
    state_->refs.forget(component, entity);
    if (!survives && !column.whole) {
      state_->removals.send(component, entity, WholeValue(cells, row).get(), state_->timing.error);
    }
    if (!survives || !component.is_sparse()) {
      destroy_value(cells, row);
    }
  });
}

void RowRestorer::end_old_values() noexcept {
  for (Arrival& arrival : arrivals_) {
    if (arrival.old_column != nullptr && !arrival.column->component->is_sparse()) {
      arrival.staged = std::exchange(arrival.pooled, nullptr);
      Value{arrival.column->component->info.move,
            WholeValue(*arrival.old_column, arrival.old_row).get()}
          .construct_at(arrival.staged);
    }
  }
  for (const ChunkJob& job : chunks_) {
    for (const ColumnJob& column : columns_of(job)) {
      end_old_values(job, column);
    }
  }
}

void RowRestorer::place_rows(bool slots_restored) noexcept {
  for (const ChunkJob& job : chunks_) {
    Chunk& chunk = *job.chunk;
    if (!job.same_rows) {
      if (job.table != nullptr) {
        std::copy_n(job.table->entities.data() + job.first_row,
                    std::min<std::size_t>(chunk.capacity, job.table->rows() - job.first_row),
                    chunk.entities);
      }
      state_->store.set_live_rows(chunk, job.live.data());
    }
    if (slots_restored && (mirror_ == nullptr || !mirror_->has_places_of(chunk, job.first_row))) {
      for_each_bit(
          chunk, [&](std::size_t word) { return job.live[word]; },
          [&](std::uint32_t row) {
            state_->directory.entities.place(chunk.entities[row], chunk.id, row);
          });
    }
    restore_switches(chunk.disabled, chunk, job.table != nullptr ? &job.table->disabled : nullptr,
                     job.first_row);
  }
}

void RowRestorer::copy_whole(const ChunkJob& job, const ColumnJob& column) noexcept {
  Column& cells = *column.column;
  Chunk& chunk = *job.chunk;
  if (column.source == nullptr || !held_by(cells, chunk).any()) {
    return;
  }
  if (cells.component->info.split != nullptr) {
    for_each_bit(
        chunk, [&](std::size_t word) { return column.held[word]; },
        [&](std::uint32_t row) {
          WholeValue::scatter(cells, row, column.source->at(job.first_row + row));
        });
  } else if (cells.stride != 0) {
    std::memcpy(cells.current_cells(), column.source->at(job.first_row),
                (chunk.last_live() + 1) * cells.stride);
  }
  if (cells.component->tracked) {
    cells.stamps->mark_all(Touch::unmarked);
  }
}

void RowRestorer::put(Arrival& arrival) noexcept {
  Column& cells = *arrival.column;
  const Component& component = *cells.component;
  const Value value{component.info.move, arrival.staged};
  if (component.is_sparse()) {
    if (arrival.staged != nullptr) {
      component.info.destroy(arrival.pooled);
      value.construct_at(arrival.pooled);
    }
    *reinterpret_cast<void**>(cells.cell(arrival.row)) = std::exchange(arrival.pooled, nullptr);
  } else if (component.info.split != nullptr) {
    store_split(cells, arrival.row, value);
  } else {
    value.construct_at(cells.cell(arrival.row));
  }
  if (arrival.old_column != nullptr) {
    cells.present.set(arrival.row);
    cells.disabled.assign(arrival.row, arrival.disabled);
    state_->store.chunk(cells.chunk).may_have_disabled |= arrival.disabled;
  }
  if (component.tracked) {
    cells.stamps->set_row(arrival.row, arrival.added, arrival.changed);
    const std::array touches{Touch::unmarked, Touch::changed, Touch::added};
    cells.stamps->mark(touches[static_cast<std::size_t>(arrival.news)], arrival.row / word_bits,
                       bit_of(arrival.row));
  }
}

void RowRestorer::put_new_values() noexcept {
  for (const ChunkJob& job : chunks_) {
    for (const ColumnJob& column : columns_of(job)) {
      Column& cells = *column.column;
      if (!cells.in_table()) {
        store_bits(cells.present, *job.chunk, column.held);
      }
      if (cells.component->info.transient) {
        for (std::uint32_t word = 0; word < words_for(job.chunk->capacity); ++word) {
          cells.disabled.store(word, cells.disabled.words[word] & column.held[word]);
        }
      } else {
        restore_switches(cells.disabled, *job.chunk,
                         column.source != nullptr ? &column.source->disabled : nullptr,
                         job.first_row);
      }
      if (column.whole) {
        copy_whole(job, column);
      }
    }
  }
  for (Arrival& arrival : arrivals_) {
    put(arrival);
  }
}

void RowRestorer::clear() noexcept {
  for (const Arrival& arrival : arrivals_) {
    Component& component = *arrival.column->component;
    if (arrival.staged != nullptr) {
      component.info.destroy(arrival.staged);
    }
    if (arrival.pooled != nullptr && arrival.news == Arrival::News::added) {
      end_pooled(component, arrival.pooled);
    }
  }
  arrivals_.clear();
  chunks_.clear();
  columns_.clear();
  staging_.rewind({});
}

} // namespace muster::detail
