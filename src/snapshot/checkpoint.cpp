#include "snapshot/capture.hpp"
#include "snapshot/checkpoint_sync.hpp"
#include "snapshot/restore.hpp"
#include "snapshot/session_image.hpp"
#include "storage/copying.hpp"
#include "storage/rows.hpp"

#include <deque>
#include <unordered_set>

namespace muster {

namespace detail {

/// A copy of a world that is brought up to date, and copied back, in the parts that differ.
class CheckpointState final : public OutsideValues,
                              public std::enable_shared_from_this<CheckpointState> {
public:
  void fill(Host& host, Pipelines pipelines) {
    start_pipelines(host, pipelines, "checkpoint");
    require_copyable(host);
    auto session = !pipelines.empty() ? std::make_unique<SessionCopy>(host, pipelines) : nullptr;
    follow(host);
    OnExit undo([this] {
      sync_.forget();
      filled_ = false;
    });
    ImageTypeFinder image_types(host, image_, nullptr);
    if (std::exchange(foreign_, false) || !sync_.is_in_step()) {
      sync_.forget();
      image_.tables.clear();
      links_.clear();
      strings_.clear();
    }
    bool same_rows = true;
    image_.tables.resize(host.store.archetypes().size());
    for (std::size_t at = 0; at < image_.tables.size(); ++at) {
      same_rows =
          copy_table(image_.tables[at], *host.store.archetypes()[at], image_types) && same_rows;
    }
    const bool copies_handles = !same_rows || !sync_.handles(host.directory.entities);
    if (copies_handles) {
      host.directory.entities.copy_to(handles_);
    }
    copy_links(host, image_types);
    copy_resources(host, image_types);
    image_.doomed.assign(host.engine.destroy_later.begin(), host.engine.destroy_later.end());
    copy_strings(host.strings);
    sync_.catch_up(host, copies_handles);
    undo.dismiss();
    session_ = std::move(session);
    filled_ = true;
  }

  void roll_back(Host& host, Pipelines pipelines) {
    if (!filled_) {
      fail(Errc::bad_argument, {"rollback"},
           "the checkpoint is empty; fill it with checkpoint first");
    }
    start_pipelines(host, pipelines, "rollback");
    if (!pipelines.empty()) {
      const std::string mismatch = session_ != nullptr
                                       ? session_mismatch(session_->session, pipelines)
                                       : "it holds no pipelines; give checkpoint the same options";
      mismatch.empty() ? void() : fail(Errc::bad_argument, {"rollback"}, mismatch);
    }
    follow(host);
    foreign_ = foreign_ || !sync_.is_in_step();
    Scope scope(host);
    bind(host, image_);
    restore_strings(host.strings);
    graphs_.clear();
    for (auto& [image_type, links] : links_) {
      links.same_at = sync_.is_in_step() ? links.same_at : 0;
      graphs_.push_back(&links);
    }
    const bool exact = restorer_.restore(host, image_, handles_, graphs_, &sync_);
    for (auto& [image_type, links] : links_) {
      links.same_at = image_type->component->links->version();
    }
    // Where this fails, the next copy is a whole one.
    exact ? FirstError().attempt([&] { sync_.catch_up(host, false); }) : sync_.forget();
    scope.close();
    pipelines.empty() ? void() : restore_session(host, session_->session, pipelines);
  }

  void forget_module(const ModuleUnload& unloading) noexcept override {
    if ((session_ != nullptr && session_->leaves(unloading)) ||
        std::ranges::any_of(image_.image_types, [&](const ImageType& image_type) {
          return unloading.takes(image_type.key->module) ||
                 (image_type.type && leaves(image_type.type, unloading));
        })) {
      session_.reset();
      image_.tables.clear();
      links_.clear();
      image_.resources.clear();
      image_.image_types.clear();
      sync_.forget();
      filled_ = false;
    }
  }

private:
  struct LinkCopy : LinkGraph {
    using LinkGraph::LinkGraph;
    ValueArray values; ///< By the number of the edge that owns each.
  };

  void follow(Host& host) {
    if (!sync_.follows(host)) {
      std::erase_if(host.attachments.outside_values, [&](const std::weak_ptr<OutsideValues>& copy) {
        return copy.expired() || copy.lock().get() == this;
      });
      host.attachments.outside_values.emplace_back(shared_from_this());
      sync_.follow(host);
    }
  }

  static void require_copyable(Host& host) {
    for (const Box<Component>& component : host.store.components()) {
      if (is_saved(*component) && copy_ops_of(*component) == nullptr &&
          is_in_use(host, *component)) {
        fail(Errc::not_copyable, {"checkpoint", component->info.name},
             std::string("the type cannot be copied; make it transient, or ") +
                 how_to_make_copyable(*component));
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
      const bool in_step = sync_.rows(*chunk, first);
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
      grown_.insert(into.image_type);
    }
    if (component.info.tag ||
        (in_step && sync_.values(column) && !grown_.contains(into.image_type))) {
      return;
    }
    if (component.has_plain_cells()) {
      std::memcpy(values.at(first), column.current_cells(),
                  (chunk.last_live() + 1) * column.stride);
      return;
    }
    const ValueOps* copy = copy_ops_of(component);
    for (std::uint32_t row = 0; row <= chunk.last_live(); ++row) {
      if (held.test(row)) {
        values.make(first + row, {copy, WholeValue(column, row).get()});
      } else {
        values.end(first + row);
      }
    }
  }

  void copy_links(const Host& host, ImageTypeFinder& image_types) {
    for (const Component* type : host.store.link_types()) {
      if (is_saved(*type)) {
        const ImageType* image_type = image_types.of(*type);
        copy_links(links_.try_emplace(image_type, *image_type).first->second, *type);
      }
    }
  }

  void copy_links(LinkCopy& copy, const Component& type) {
    const Graph& graph = *type.links;
    const ComponentInfo& info = copy.image_type->value_info();
    if (!info.tag && copy.values.size() < graph.index_limit()) {
      copy.values = ValueArray(info, graph.index_limit() + (graph.index_limit() / 4));
      copy.same_at = 0;
    }
    graph.list_changes(copy.same_at, copy.graph, changes_);
    copy.graph.make_room_for(graph, changes_);
    if (!info.tag) {
      copy.graph.for_each_changed(changes_, [&](Graph::Index edge) { copy.values.end(edge); });
    }
    copy.graph.copy_from(graph, changes_);
    if (!info.tag) {
      graph.for_each_changed(changes_, [&](Graph::Index edge) {
        if (owns_value(type, graph[edge])) {
          copy.graph.set_value(edge,
                               copy.values.make(edge, {copy_ops_of(type), graph.value(edge)}));
        }
      });
    }
    copy.same_at = graph.version();
  }

  // Until a rebuild drops some, a world's strings only grow in number. So the copy stays a start of
  // them, and a rollback has none to bring back.
  void copy_strings(const StringTable& table) {
    if (std::exchange(copied_at_rebuild_, table.rebuilds()) != table.rebuilds()) {
      strings_.clear();
    }
    const std::span<const std::string_view> fresh = table.in_order().subspan(strings_.size());
    strings_.insert(strings_.end(), fresh.begin(), fresh.end());
    interned_at_rebuild_ = table.rebuilds();
  }

  void restore_strings(StringTable& table) {
    if (interned_at_rebuild_ != table.rebuilds() || !sync_.is_in_step()) {
      std::ranges::for_each(strings_, [&](const std::string& text) { table.intern(text); });
      interned_at_rebuild_ = table.rebuilds();
    }
  }

  void copy_resources(Host& host, ImageTypeFinder& image_types) {
    image_.resources.clear();
    view_resources(host, image_, image_types);
    for (Image::Resource& resource : image_.resources) {
      const ValueOps* copy = copy_ops_of(*host.directory.known(*resource.image_type->key));
      resource.value.owned = ValueArray(resource.image_type->value_info(), 1);
      resource.value.owned.make(
          0, {copy, const_cast<std::byte*>(resource.value.at(0, *resource.image_type))});
      resource.value.runs.clear();
    }
  }

  Image image_; ///< Its tables are in the order in which the world made the archetypes.
  EntityIndex::Copy handles_;
  std::unique_ptr<SessionCopy> session_; ///< It is null if it was filled without pipelines.
  CheckpointSync sync_;
  Restorer restorer_;
  std::unordered_map<const ImageType*, LinkCopy> links_;
  std::deque<std::string> strings_; ///< In a vector, one more could move them all.
  std::uint64_t copied_at_rebuild_ = 0;
  std::uint64_t interned_at_rebuild_ = 0;
  bool filled_ = false;
  /// It was rolled back into another world, whose order of archetypes differs.
  bool foreign_ = false;

  // Working memory.
  std::vector<const LinkGraph*> graphs_;
  Graph::Changes changes_;
  std::unordered_set<const ImageType*> grown_;
};

} // namespace detail

Checkpoint::Checkpoint() noexcept = default;
Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;
Checkpoint& Checkpoint::operator=(Checkpoint&&) noexcept = default;
Checkpoint::~Checkpoint() = default;

void checkpoint(World& world, Checkpoint& into) { checkpoint(world, into, {}); }

void checkpoint(World& world, Checkpoint& into, const Checkpoint::Options& options) {
  detail::Host& host = detail::host_to_read(world, "checkpoint");
  auto& held = detail::SnapshotAccess::state(into);
  if (held == nullptr) {
    held = std::make_shared<detail::CheckpointState>();
  }
  held->fill(host, options.pipelines);
}

void rollback(World& world, Checkpoint& from) { rollback(world, from, {}); }

void rollback(World& world, Checkpoint& from, const Checkpoint::Options& options) {
  detail::Host& host = detail::host_to_change(world, "rollback");
  const auto& held = detail::SnapshotAccess::state(from);
  held != nullptr ? held->roll_back(host, options.pipelines)
                  : detail::CheckpointState().roll_back(host, {});
}

} // namespace muster
