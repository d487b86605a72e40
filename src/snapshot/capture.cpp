#include "snapshot/capture.hpp"

#include "query/selection.hpp"
#include "storage/rows.hpp"

namespace muster::detail {

namespace {

/// Puts each edge after those that come before it at either of its ends.
class LinkOrder {
public:
  explicit LinkOrder(const Component& type)
      : graph_(*type.links), symmetric_(type.info.link->traits.symmetric) {}

  template <class Emit> void add(Graph::Index first, Emit emit) {
    for (path_.assign(1, first); !path_.empty();) {
      const Graph::Index index = path_.back();
      const Graph::Edge& edge = graph_[index];
      const Graph::Index twin =
          symmetric_ ? graph_.find(edge.ends[Graph::to], edge.ends[Graph::from]) : index;
      const std::array before{edge.previous[Graph::from],
                              graph_[twin].previous[symmetric_ ? Graph::from : Graph::to]};
      const auto waits = std::ranges::find_if(
          before, [&](Graph::Index other) { return other != 0 && !done_.test(other); });
      if (waits != before.end()) {
        path_.push_back(*waits);
        continue;
      }
      path_.pop_back();
      if (!done_.test(index)) {
        done_.set(index);
        done_.set(twin);
        emit(edge);
      }
    }
  }

private:
  const Graph& graph_;
  bool symmetric_;
  Bits done_;
  std::vector<Graph::Index> path_;
};

/// Adds some rows of a chunk's column, which are rows `first` and up of the table.
void view_rows(Image::Column& into, std::size_t table_rows, const Column& column, std::size_t first,
               std::uint32_t begin, std::uint32_t count) {
  const Component& component = *column.component;
  if (component.info.split != nullptr && into.values.owned.size() == 0) {
    into.values.owned = ValueArray(component.info, table_rows);
  }
  if (component.info.split == nullptr && !component.is_sparse()) {
    into.values.runs.push_back({first, count, column.cell(begin)});
    return;
  }
  for (std::uint32_t at = 0; at < count; ++at) {
    if (!into.held.test(first + at)) {
      continue;
    }
    if (component.is_sparse()) {
      into.values.runs.push_back(
          {first + at, 1, static_cast<std::byte*>(component.value_in(column, begin + at))});
    } else {
      into.values.owned.make(first + at,
                             {component.info.copy, WholeValue(column, begin + at).get()});
    }
  }
}

void view_chunk(Image::Table& table, const Chunk& chunk, std::size_t first,
                ImageTypeFinder& image_types) {
  const std::uint32_t count = chunk.last_live() + 1;
  table.live.write(first, chunk.capacity, chunk.live.words);
  table.disabled.write(first, chunk.capacity, chunk.disabled.words);
  std::copy_n(chunk.entities, count, table.entities.begin() + static_cast<std::ptrdiff_t>(first));
  chunk.for_each_column([&](const Column& column) {
    if (image_types.takes(*column.component) && (column.in_table() || column.present.any())) {
      Image::Column& into = table.column(image_types.of(*column.component));
      into.held.resize(table.rows());
      into.disabled.resize(table.rows());
      into.held.write(first, chunk.capacity,
                      column.in_table() ? chunk.live.words : column.present.words);
      into.disabled.write(first, chunk.capacity, column.disabled.words);
      view_rows(into, table.rows(), column, first, 0, count);
    }
  });
}

void view_row(Image::Table& table, std::size_t place, Row row, ImageTypeFinder& image_types) {
  table.live.set(place);
  table.entities[place] = row.chunk->entities[row.index];
  if (row.chunk->disabled.test(row.index)) {
    table.disabled.set(place);
  }
  for_each_value(row, [&](const Column& column) {
    if (image_types.takes(*column.component)) {
      Image::Column& into = table.column(image_types.of(*column.component));
      into.held.set(place);
      if (column.is_disabled(row.index)) {
        into.disabled.set(place);
      }
      view_rows(into, table.rows(), column, place, row.index, 1);
    }
  });
}

void finish_view(WorldState& state, Image& image, ImageTypeFinder& image_types,
                 const std::vector<Entity>* chosen) {
  for (const Component* type : state.store.link_types()) {
    if (image_types.takes(*type) && !type->links->empty()) {
      Image::Links links = view_links(state, *type, nullptr, chosen);
      if (!links.ends.empty()) {
        links.image_type = image_types.of(*type);
        image.links.push_back(std::move(links));
      }
    }
  }
  std::ranges::copy_if(state.doomed, std::back_inserter(image.doomed), [&](Entity entity) {
    return state.directory.entities.locate(entity).alive() &&
           (chosen == nullptr || std::ranges::binary_search(*chosen, entity));
  });
  for (Image::Table& table : image.tables) {
    std::ranges::sort(table.columns, {},
                      [](const Image::Column& column) { return column.image_type->name(); });
  }
  image.world_strings = &state.strings;
}

} // namespace

ImageType* ImageTypeFinder::of(const Component& component) {
  by_id_.resize(std::max<std::size_t>(by_id_.size(), component.id + 1));
  ImageType*& image_type = by_id_[component.id];
  if (image_type != nullptr) {
    return image_type;
  }
  const auto known = call_ == nullptr
                         ? std::ranges::find(image_.image_types, component.key, &ImageType::key)
                         : image_.image_types.end();
  if (known != image_.image_types.end()) {
    return image_type = &*known;
  }
  RuntimeType type = state_.declarations.type_of(component);
  if (!type && call_ != nullptr) {
    fail(Errc::undeclared, {call_, component.info.name},
         "the type is in use; declare it, or make it transient");
  }
  return image_type = &image_.image_types.emplace_back(
             ImageType{component.key, std::move(type), {}, component.unknown});
}

std::size_t rows_in(const Archetype& archetype) noexcept {
  std::size_t rows = 0;
  std::size_t first = 0;
  for (const Chunk* chunk : archetype.chunks()) {
    rows = chunk->size != 0 ? first + chunk->last_live() + 1 : rows;
    first += chunk->capacity;
  }
  return rows;
}

Image::Links view_links(const WorldState& state, const Component& type, ImageType* image_type,
                        const std::vector<Entity>* chosen) {
  Image::Links links{image_type};
  const Graph& graph = *type.links;
  const auto is_chosen = [&](Entity entity) {
    return chosen == nullptr || std::ranges::binary_search(*chosen, entity);
  };
  const auto emit = [&](const Graph::Edge& edge) {
    if (is_chosen(edge.ends[Graph::from]) || is_chosen(edge.ends[Graph::to])) {
      if (links.ends.empty() || !type.info.link->data->tag) {
        links.values.runs.push_back(
            {links.ends.size(), 1, static_cast<const std::byte*>(edge.data)});
      }
      links.ends.push_back(edge.ends);
    }
  };
  LinkOrder order(type);
  const auto add_lists = [&](Entity entity) {
    for (const Graph::Side side : {Graph::from, Graph::to}) {
      if (const Graph::Index last = graph.list(entity, side).last) {
        order.add(last, emit);
      }
    }
  };
  if (chosen != nullptr) {
    std::ranges::for_each(*chosen, add_lists);
  }
  for (std::size_t slot = 0; chosen == nullptr && slot < state.directory.entities.slot_count();
       ++slot) {
    add_lists(Entity::from_bits(slot));
  }
  return links;
}

void view_resources(WorldState& state, Image& image, ImageTypeFinder& image_types) {
  state.declarations.for_each([&](const RuntimeType& type) {
    const TypeInfo& info = TypeAccess::info(type);
    if (const Component& component = *state.directory.known(*info.component);
        image_types.takes(component)) {
      state.resources.for_each(*info.resource->id, [&](std::string_view name, ResourceBody& body) {
        Image::Resource& resource = image.resources.emplace_back(
            Image::Resource{image_types.of(component), std::string(name)});
        resource.value.runs.push_back(
            {0, 1, static_cast<std::byte*>(info.resource->value_in(body))});
      });
    }
  });
  std::ranges::sort(image.resources, {}, [](const Image::Resource& resource) {
    return std::pair(resource.image_type->name(), std::string_view(resource.name));
  });
}

Image::Slots list_slots(const EntityIndex& index) {
  Image::Slots slots;
  index.for_each_free([&](Entity next) { slots.free.push_back(next); });
  index.for_each_set_aside([&](Entity entity, bool unloaded) {
    (unloaded ? slots.unloaded : slots.retired).push_back(entity);
  });
  slots.floors.assign(index.floors().begin(), index.floors().end());
  return slots;
}

Image view_world(WorldState& state, const char* call, Only only) {
  Image image;
  ImageTypeFinder image_types(state, image, call, std::move(only));
  for (const Archetype* archetype : state.store.archetypes_in_order()) {
    if (archetype->size() == 0) {
      continue;
    }
    Image::Table& table = image.tables.emplace_back();
    table.remnants = archetype->has(Marker::remnant);
    table.entities.resize(rows_in(*archetype));
    table.live.resize(table.rows());
    table.disabled.resize(table.rows());
    std::size_t first = 0;
    for (const Chunk* chunk : archetype->chunks()) {
      if (chunk->size != 0) {
        view_chunk(table, *chunk, first, image_types);
      }
      first += chunk->capacity;
    }
  }
  view_resources(state, image, image_types);
  image.slots = list_slots(state.directory.entities);
  finish_view(state, image, image_types, nullptr);
  return image;
}

Image view_entities(WorldState& state, std::span<const Entity> entities, const char* call) {
  std::vector<Entity> chosen(entities.begin(), entities.end());
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  std::vector<Row> rows;
  for (const Entity entity : chosen) {
    if (!state.directory.entities.locate(entity).alive()) {
      fail_dead({call, {}, entity});
    }
    rows.push_back(state.store.row_of(entity));
  }
  std::ranges::sort(rows, {}, [](Row row) {
    return std::tuple(row.chunk->archetype->rank, row.chunk->position, row.index);
  });
  Image image;
  image.content = Image::Content::entities;
  ImageTypeFinder image_types(state, image, call);
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](Row row) {
      return row.chunk->archetype != first->chunk->archetype;
    });
    Image::Table& table = image.tables.emplace_back();
    table.entities.resize(static_cast<std::size_t>(end - first));
    for (std::size_t place = 0; first != end; ++first, ++place) {
      view_row(table, place, *first, image_types);
    }
  }
  finish_view(state, image, image_types, &chosen);
  return image;
}

} // namespace muster::detail
