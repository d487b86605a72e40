#include "snapshot/restore.hpp"

#include "snapshot/capture.hpp"
#include "snapshot/restore_rows.hpp"
#include "storage/rows.hpp"
#include "world/destruction.hpp"
#include "world/linking.hpp"

namespace muster::detail {

/// The links of one type, built beside those that they will replace.
class NewLinks {
public:
  NewLinks(WorldState& state, Component& type)
      : type_(type),
        graph_(Box<Graph>::make(state.memory, state.memory, type.info.link->traits.many)) {}
  NewLinks(const NewLinks&) = delete;
  NewLinks& operator=(const NewLinks&) = delete;
  ~NewLinks() { end_links(type_, *graph_); }

  void fill(const Image::Links& links, bool use_up) {
    const ComponentInfo& info = links.image_type->value_info();
    for (std::size_t at = 0; at < links.ends.size(); ++at) {
      const auto [from, to] = links.ends[at];
      graph_->reserve(from, to);
      void* value =
          make_link_value(type_, {use_up ? info.move : info.copy,
                                  const_cast<std::byte*>(links.values.at(at, *links.image_type))});
      graph_->add(from, to, value);
      if (type_.info.link->traits.symmetric && from != to) {
        graph_->add(to, from, value);
      }
    }
  }
  void swap_in() noexcept {
    graph_->succeed(*type_.links);
    std::swap(graph_, type_.links);
  }

private:
  Component& type_;
  Box<Graph> graph_;
};

namespace {

void announce(WorldState& state, Entity entity, bool coming, const std::vector<Entity>& survivors) {
  FirstError& error = state.timing.error;
  // A transient value of an entity that stays is not touched.
  const bool stays = coming || std::ranges::binary_search(survivors, entity);
  error.attempt([&] {
    state.hooks.note_whole(entity, coming, [&](auto note) {
      for_each_value(state.store.row_of(entity), [&](const Column& column) {
        if (!stays || !column.component->info.transient) {
          note(*column.component);
        }
      });
    });
    for (const Component* type : state.store.link_types()) {
      type->links->for_each(entity, Graph::from, [&](const Graph::Edge& edge) {
        state.hooks.note_pair(coming ? HookKind::link : HookKind::unlink, *type, entity,
                              edge.ends[Graph::to]);
      });
    }
  });
  state.hooks.run_due(error);
}

} // namespace

void bind(WorldState& state, Image& image) {
  for (ImageType& image_type : image.image_types) {
    if (image_type.type && !image_type.target &&
        (state.directory.known(*image_type.key) == nullptr ||
         state.directory.known(*image_type.key)->schema == nullptr)) {
      declare(state, image_type.type, image_type.unknown);
    }
    image_type.component = !image_type.target ? &state.store.component(*image_type.key) : nullptr;
  }
  for (const auto& [key, text] : image.strings) {
    state.strings.intern(text);
  }
}

Archetype& archetype_for(WorldState& state, const Image::Table& table) {
  const Scratch scratch(state);
  Vector<Component*> components(&scratch.memory());
  for (const Image::Column& column : table.columns) {
    if (column.image_type->in_table()) {
      components.push_back(column.image_type->component);
    }
  }
  if (table.remnants) {
    components.push_back(&state.store.component(component_info<Remnant>));
  }
  std::ranges::sort(components, {}, &Component::id);
  return state.store.archetype_of(components);
}

void NewResources::plan(WorldState& state, const Image& image, bool use_up) {
  for (const Image::Resource& resource : image.resources) {
    const ImageType& image_type = *resource.image_type;
    const ComponentInfo& info = image_type.value_info();
    const ResourceType& type = *TypeAccess::info(image_type.type).resource;
    const ResourceKey key{type.id, resource.name};
    ValueArray value(info, 1);
    value.make(0, {use_up ? info.move : info.copy,
                   const_cast<std::byte*>(resource.value.at(0, image_type))});
    ResourceBody* body = state.resources.find_even_hidden(key);
    if (body == nullptr) {
      Box<ResourceBody> made = type.make(image_type.type, state.memory, value.at(0));
      body = made.get();
      body->hidden = true;
      state.resources.add(key, std::move(made));
      value = {};
    }
    staged_.push_back({body, &image_type, std::move(value)});
  }
}

void NewResources::put() noexcept {
  for (const Staged& resource : staged_) {
    resource.body->hidden = false;
    if (resource.value.size() != 0) {
      const ComponentInfo& info = resource.image_type->value_info();
      void* place = TypeAccess::info(resource.image_type->type).resource->value_in(*resource.body);
      info.destroy(place);
      Value{info.move, resource.value.at(0)}.construct_at(place);
    }
  }
}

class Restorer::Plan {
public:
  void run(WorldState& state, Image& image, const EntityIndex::Copy& handles,
           const Mirror* mirror) {
    const OnExit tidy([this] {
      rows_.clear();
      links_.clear();
      resources_.clear();
    });
    bind(state, image);
    rows_.plan(state, image, mirror);
    plan_links(state, image, mirror);
    resources_.plan(state, image, mirror == nullptr);
    plan_watches(state, handles);
    state.directory.entities.make_room_for(handles);
    state.doomed.reserve(image.doomed.size());
    const bool runs_hooks = mirror == nullptr && state.hooks.active();
    std::vector<Entity> survivors;
    if (runs_hooks) {
      image.for_each_row([&](const Image::Table& table, std::size_t row) {
        survivors.push_back(table.entities[row]);
      });
      std::vector<Entity> sorted = survivors;
      std::ranges::sort(sorted);
      for_each_entity_backwards(state.store,
                                [&](Entity entity) { announce(state, entity, false, sorted); });
    }
    commit(state, image,
           mirror == nullptr || rows_.moves_rows() ||
                   !mirror->has_handles_of(state.directory.entities)
               ? &handles
               : nullptr);
    for (const Entity entity : survivors) {
      announce(state, entity, true, {});
    }
    free_bare_remnants(state);
    state.has_queued_work = true;
  }

private:
  void plan_links(WorldState& state, const Image& image, const Mirror* mirror) {
    for_each_link_type(state.store, [&](Component& type) {
      const auto found = std::ranges::find(image.links, &type, [](const Image::Links& links) {
        return links.image_type->component;
      });
      if ((mirror != nullptr && mirror->has_links_of(type)) ||
          (found == image.links.end() && type.links->empty())) {
        return;
      }
      NewLinks& fresh = links_.emplace_back(state, type);
      if (found != image.links.end()) {
        fresh.fill(*found, mirror == nullptr);
      }
    });
  }

  void plan_watches(WorldState& state, const EntityIndex::Copy& handles) {
    affected_.clear();
    if (!state.watches.empty()) {
      rows_.list_affected(affected_);
      std::ranges::sort(affected_);
      affected_.erase(std::unique(affected_.begin(), affected_.end()), affected_.end());
      state.watches.begin_edits(affected_, handles.slots.size());
    }
  }

  void commit(WorldState& state, const Image& image, const EntityIndex::Copy* handles) noexcept {
    rows_.end_old_values();
    if (handles != nullptr) {
      state.directory.entities.copy_from(*handles);
    }
    rows_.place_rows(handles != nullptr);
    rows_.put_new_values();
    std::ranges::for_each(links_, &NewLinks::swap_in);
    state.watches.end_edits(affected_);
    state.doomed.assign(image.doomed.begin(), image.doomed.end());
    state.declarations.for_each([&](const RuntimeType& type) {
      if (const TypeInfo& info = TypeAccess::info(type); !info.component->transient) {
        state.resources.for_each(
            *info.resource->id,
            [](std::string_view /*name*/, ResourceBody& body) { body.hidden = true; });
      }
    });
    resources_.put();
    state.events.drop_unread();
    ++state.directory.era;
  }

  // All that one of these had left was transient, and is gone.
  static void free_bare_remnants(WorldState& state) noexcept {
    const Component* marker = state.directory.known(component_info<Remnant>);
    for (std::size_t at = 0; marker != nullptr && at < marker->archetypes.size(); ++at) {
      for_each_entity_backwards(*marker->archetypes[at], [&](Entity entity) {
        std::size_t values = 0;
        for_each_value(state.store.row_of(entity), [&](const Column& /*any*/) { ++values; });
        if (values == 1) {
          destroy(state.store, entity);
        }
      });
    }
  }

  RowRestorer rows_;
  std::deque<NewLinks> links_;
  NewResources resources_;
  std::vector<Entity> affected_;
};

Restorer::Restorer() : plan_(std::make_unique<Plan>()) {}
Restorer::~Restorer() = default;

void Restorer::restore(WorldState& state, Image& image, const EntityIndex::Copy& handles,
                       const Mirror* mirror) {
  plan_->run(state, image, handles, mirror);
}

} // namespace muster::detail
