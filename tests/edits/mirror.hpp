#pragma once

#include "world/host.hpp"

#include <deque>
#include <map>
#include <set>

namespace test::mirror {

using muster::Entity;
namespace detail = muster::detail;

/// The living entities of a world. Each component is a tag, or starts with an int.
struct Picture {
  struct Part {
    friend bool operator==(const Part&, const Part&) = default;

    int value = 0;
    bool enabled = true;
  };
  struct Thing {
    friend bool operator==(const Thing&, const Thing&) = default;

    bool enabled = true;
    std::map<const detail::ComponentInfo*, Part> parts;
    std::set<std::pair<const detail::ComponentInfo*, Entity>> links;
  };

  friend bool operator==(const Picture&, const Picture&) = default;

  std::map<Entity, Thing> things;
};

/// Keeps a Picture of a world that starts empty. It never scans the world: it looks only at what
/// the feed names.
class Mirror final : public detail::Observer {
public:
  Mirror(detail::Host& host, std::initializer_list<const detail::ComponentInfo*> with_values)
      : store_(host.store), feed_(host.feed) {
    feed_.subscribe_to_all(*this, signals);
    for (const detail::ComponentInfo* type : with_values) {
      cursors_.emplace_back(store_, store_.component(*type));
    }
  }
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() { feed_.unsubscribe_from_all(*this, signals); }

  const Picture& picture() {
    for (detail::WriteCursor& cursor : cursors_) {
      cursor.for_each_written([this](const detail::ValueAt& value) { copy_value(value); });
      cursor.advance();
    }
    return picture_;
  }

  void spawned(Entity entity) noexcept override { copy_entity(entity); }
  void destroyed(Entity entity) noexcept override { picture_.things.erase(entity); }
  void added(const detail::ValueAt& value, bool /*ends_call*/) noexcept override {
    picture_.things[value.entity].parts[value.component().key] = {read(value), true};
  }
  void written(const detail::ValueAt& value, bool /*ends_call*/) noexcept override {
    copy_value(value);
  }
  void removed(Entity entity, const detail::Component& component) noexcept override {
    if (picture_.things.contains(entity)) { // Else it is a remnant.
      picture_.things[entity].parts.erase(component.key);
    }
  }
  void linked(const detail::LinkAt& link) noexcept override {
    picture_.things[link.from].links.emplace(link.type->key, link.to);
  }
  void unlinked(const detail::Component& type, Entity from, Entity to) noexcept override {
    picture_.things[from].links.erase({type.key, to});
  }
  void reshaped(Entity entity, const detail::Component* /*component*/) noexcept override {
    if (picture_.things.contains(entity)) {
      copy_switches(entity);
    }
  }
  void replaced(std::span<const Entity> entities) noexcept override {
    for (const Entity entity : entities) {
      picture_.things.erase(entity);
      if (store_.entities().locate(entity).placed()) {
        copy_entity(entity);
        copy_links(entity);
      }
    }
  }

private:
  static constexpr detail::Signals signals =
      detail::on::spawned | detail::on::destroyed | detail::on::added | detail::on::written |
      detail::on::removed | detail::on::linked | detail::on::unlinked | detail::on::reshaped |
      detail::on::replacing | detail::on::replaced;

  static int read(const detail::ValueAt& value) {
    const detail::WholeValue whole(*value.column, value.row);
    return value.component().info.tag ? 0 : *static_cast<const int*>(whole.get());
  }

  void copy_value(const detail::ValueAt& value) {
    const auto thing = picture_.things.find(value.entity);
    if (thing != picture_.things.end() && thing->second.parts.contains(value.component().key)) {
      thing->second.parts[value.component().key].value = read(value);
    }
  }

  void copy_entity(Entity entity) {
    Picture::Thing& thing = picture_.things[entity];
    const detail::Row row = store_.row_of(entity);
    detail::for_each_value(row, [&](const detail::Column& column) {
      if (!column.component->links) {
        thing.parts[column.component->key].value = read({entity, &column, row.index});
      }
    });
    copy_switches(entity);
  }

  void copy_switches(Entity entity) {
    Picture::Thing& thing = picture_.things[entity];
    const detail::Row row = store_.row_of(entity);
    thing.enabled = !row.chunk->disabled.test(row.index);
    detail::for_each_value(row, [&](const detail::Column& column) {
      if (thing.parts.contains(column.component->key)) {
        thing.parts[column.component->key].enabled = !column.is_disabled(row.index);
      }
    });
  }

  void copy_links(Entity entity) {
    for (const detail::Component* type : store_.link_types()) {
      type->links->for_each(entity, detail::Graph::from, [&](detail::Graph::Index edge) {
        linked({type, entity, (*type->links)[edge].ends[detail::Graph::to], nullptr});
      });
    }
  }

  detail::Store& store_;
  detail::Feed& feed_;
  std::deque<detail::WriteCursor> cursors_;
  Picture picture_;
};

} // namespace test::mirror
