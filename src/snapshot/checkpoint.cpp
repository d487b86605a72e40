#include "snapshot/capture.hpp"
#include "snapshot/mirror.hpp"
#include "snapshot/restore.hpp"
#include "storage/rows.hpp"

namespace muster {

namespace detail {

class CheckpointState final : public Copy, public std::enable_shared_from_this<CheckpointState> {
public:
  void fill(WorldState& state) {
    require_copyable(state);
    follow(state);
    OnExit undo([this] {
      mirror_.forget();
      filled_ = false;
    });
    ImageTypeFinder image_types(state, image_, nullptr);
    if (std::exchange(foreign_, false) || !mirror_.is_following()) {
      mirror_.forget();
      image_.tables.clear();
      image_.links.clear();
    }
    bool same_rows = true;
    image_.tables.resize(state.store.archetypes().size());
    for (std::size_t at = 0; at < image_.tables.size(); ++at) {
      same_rows =
          copy_table(image_.tables[at], *state.store.archetypes()[at], image_types) && same_rows;
    }
    const bool copies_handles = !same_rows || !mirror_.has_handles_of(state.directory.entities);
    if (copies_handles) {
      state.directory.entities.copy_to(handles_);
    }
    copy_links(state, image_types);
    copy_resources(state, image_types);
    image_.doomed.assign(state.doomed.begin(), state.doomed.end());
    if (std::exchange(strings_version_, state.strings.version()) != state.strings.version() ||
        !mirror_.is_following()) {
      image_.strings.clear();
      state.strings.for_each([&](std::string_view text) { image_.intern(text); });
    }
    mirror_.catch_up(state, copies_handles);
    undo.dismiss();
    filled_ = true;
  }

  void roll_back(WorldState& state) {
    if (!filled_) {
      fail(Errc::bad_argument, {"rollback"},
           "the checkpoint is empty; fill it with checkpoint first");
    }
    follow(state);
    foreign_ = foreign_ || !mirror_.is_following();
    Scope scope(state);
    restorer_.restore(state, image_, handles_, &mirror_);
    // Where that fails, the next copy is a whole one.
    FirstError().attempt([&] { mirror_.catch_up(state, false); });
    scope.close();
  }

  void forget_module(const ModuleUnload& unloading) noexcept override {
    if (std::ranges::any_of(image_.image_types, [&](const ImageType& image_type) {
          return unloading.takes(image_type.key->module) ||
                 (image_type.type && leaves(image_type.type, unloading));
        })) {
      image_.tables.clear();
      image_.links.clear();
      image_.resources.clear();
      image_.image_types.clear();
      mirror_.forget();
      filled_ = false;
    }
  }

private:
  void follow(WorldState& state) {
    if (!mirror_.follows(state)) {
      std::erase_if(state.copies, [&](const std::weak_ptr<Copy>& copy) {
        return copy.expired() || copy.lock().get() == this;
      });
      state.copies.emplace_back(shared_from_this());
      mirror_.follow(state);
    }
  }

  static void require_copyable(WorldState& state) {
    for (const Box<Component>& component : state.store.components()) {
      if (is_saved(*component) && component->info.value_type().copy == nullptr) {
        bool in_use = false;
        component->columns.for_each([&](const Column& column) {
          in_use = in_use || (column.in_table() ? state.store.chunk(column.chunk).size != 0
                                                : column.present.any());
        });
        if (const TypeInfo* declared = component->declared; declared != nullptr) {
          state.resources.for_each(*declared->resource->id,
                                   [&](auto&&... /*any*/) { in_use = true; });
        }
        if (in_use) {
          fail(Errc::not_copyable, {"checkpoint", component->info.name},
               "the type cannot be copied; make it transient, or copyable");
        }
      }
    }
  }

  /// Returns whether the rows are as they were.
  bool copy_table(Image::Table& table, const Archetype& archetype, ImageTypeFinder& image_types) {
    const std::size_t rows = rows_in(archetype);
    bool same_rows = table.rows() == rows;
    table.remnants = archetype.has(Marker::remnant);
    table.entities.resize(rows);
    table.live.resize(rows);
    table.disabled.resize(rows);
    for (Image::Column& column : table.columns) {
      column.held.words.clear();
      column.disabled.words.clear();
    }
    grown_.clear();
    std::size_t first = 0;
    for (const Chunk* chunk : archetype.chunks()) {
      const bool in_step = mirror_.has_rows_of(*chunk, first);
      same_rows = same_rows && in_step;
      table.live.write(first, chunk->capacity, chunk->live.words);
      table.disabled.write(first, chunk->capacity, chunk->disabled.words);
      if (chunk->size != 0) {
        if (!in_step) {
          std::copy_n(chunk->entities, chunk->last_live() + 1,
                      table.entities.begin() + static_cast<std::ptrdiff_t>(first));
        }
        chunk->for_each_column([&](const Column& column) {
          if (is_saved(*column.component) && (column.in_table() || column.present.any())) {
            copy_column(table.column(image_types.of(*column.component)), rows, *chunk, column,
                        first, in_step);
          }
        });
      }
      first += chunk->capacity;
    }
    return same_rows;
  }

  void copy_column(Image::Column& into, std::size_t rows, const Chunk& chunk, const Column& column,
                   std::size_t first, bool in_step) {
    const Component& component = *column.component;
    const Mask& held = column.in_table() ? chunk.live : column.present;
    into.held.resize(rows);
    into.held.write(first, chunk.capacity, held.words);
    if (column.disabled.any()) {
      into.disabled.resize(rows);
      into.disabled.write(first, chunk.capacity, column.disabled.words);
    }
    ValueArray& values = into.values.owned;
    if (values.size() < rows) {
      values = ValueArray(*component.key, rows + (rows / 4));
      grown_.push_back(into.image_type);
    }
    if (component.info.tag || (in_step && mirror_.has_values_of(column) &&
                               std::ranges::count(grown_, into.image_type) == 0)) {
      return;
    }
    if (component.has_plain_cells()) {
      std::memcpy(values.at(first), column.current_cells(),
                  (chunk.last_live() + 1) * column.stride);
      return;
    }
    for (std::uint32_t row = 0; row <= chunk.last_live(); ++row) {
      if (held.test(row)) {
        values.make(first + row, {component.info.copy, WholeValue(column, row).get()});
      } else {
        values.end(first + row);
      }
    }
  }

  static void make_own(Values& values, const ImageType& image_type, std::size_t count) {
    values.owned = ValueArray(image_type.value_info(), count);
    for (std::size_t at = 0; at < count && !image_type.value_info().tag; ++at) {
      values.owned.make(
          at, {image_type.value_info().copy, const_cast<std::byte*>(values.at(at, image_type))});
    }
    values.runs.clear();
  }

  void copy_links(WorldState& state, ImageTypeFinder& image_types) {
    for (const Component* type : state.store.link_types()) {
      if (!is_saved(*type) || mirror_.has_links_of(*type)) {
        continue;
      }
      Image::Links links = view_links(state, *type, image_types.of(*type));
      make_own(links.values, *links.image_type, links.ends.size());
      std::erase_if(image_.links,
                    [&](const Image::Links& old) { return old.image_type == links.image_type; });
      image_.links.push_back(std::move(links));
    }
  }

  void copy_resources(WorldState& state, ImageTypeFinder& image_types) {
    image_.resources.clear();
    view_resources(state, image_, image_types);
    for (Image::Resource& resource : image_.resources) {
      make_own(resource.value, *resource.image_type, 1);
    }
  }

  Image image_; ///< Its tables are in the order in which the world made the archetypes.
  EntityIndex::Copy handles_;
  Mirror mirror_;
  Restorer restorer_;
  std::vector<const ImageType*> grown_;
  std::uint64_t strings_version_ = 0;
  bool filled_ = false;
  bool foreign_ =
      false; ///< It was rolled back into another world, whose order of archetypes differs.
};

} // namespace detail

Checkpoint::Checkpoint() noexcept = default;
Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;
Checkpoint& Checkpoint::operator=(Checkpoint&&) noexcept = default;
Checkpoint::~Checkpoint() = default;

void checkpoint(World& world, Checkpoint& into) {
  detail::WorldState& state = detail::state_to_read(world, "checkpoint");
  auto& held = detail::SnapshotAccess::state(into);
  if (held == nullptr) {
    held = std::make_shared<detail::CheckpointState>();
  }
  held->fill(state);
}

void rollback(World& world, Checkpoint& from) {
  detail::WorldState& state = detail::state_to_change(world, "rollback");
  const auto& held = detail::SnapshotAccess::state(from);
  held != nullptr ? held->roll_back(state) : detail::CheckpointState().roll_back(state);
}

} // namespace muster
