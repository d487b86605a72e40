// What a world holds for its indexes: their shared data, and the shapes of its spaces.

#include "index/key_follower.hpp"
#include "index/point_grid.hpp"

#include <muster/index/space.hpp>

#include <cmath>

namespace muster::detail {

namespace {

class IndexRegistry final : public Attachment {
public:
  static constexpr std::string_view sole_role = "indexes";

  explicit IndexRegistry(std::pmr::memory_resource& memory) : entries(&memory), spaces(&memory) {}

  void finalize(FirstError& /*error*/) noexcept override {
    for (const Box<BodyEntry>& entry : entries) {
      entry->body ? entry->body->clear() : void();
      entry->follower ? entry->follower->start_again() : void();
    }
  }
  void trim() noexcept override {
    std::erase_if(entries, [](const Box<BodyEntry>& entry) { return entry->handles == 0; });
  }
  // The entry stays, for the handles that the module has yet to end.
  void forget_module(const ModuleUnload& unloading, FirstError& /*error*/) noexcept override {
    for (const Box<BodyEntry>& entry : entries) {
      if (entry->kind != nullptr && unloading.takes(entry->kind->module)) {
        entry->follower = {};
        entry->body = {};
        entry->kind = nullptr;
      }
    }
  }

  Vector<Box<BodyEntry>> entries;
  Vector<std::pair<const Component*, SpaceShape>> spaces;
  const SpaceSplit* split = nullptr;
  std::uint64_t split_round = 0; ///< See SpacePart::round.
};

IndexRegistry& registry_to_change(WorldCore& core, const char* call) {
  Host& host = host_of(core, call);
  system_host_of(core).jobs.require_unshared(call);
  return host.attachments.find_or_add<IndexRegistry>(host.memory);
}

/// Returns false unless its numbers are of one kind, and follow each other from `offset` on.
bool count_axes(const Schema& schema, std::size_t offset, SpaceShape& shape) {
  if (schema.kind == ValueKind::structure) {
    return std::ranges::all_of(schema.fields, [&](const SchemaField& field) {
      return count_axes(*field.schema, offset + field.offset, shape);
    });
  }
  if (schema.kind == ValueKind::array && schema.internal.sequence == nullptr) {
    bool fits = schema.count <= 3;
    for (std::size_t at = 0; fits && at < schema.count; ++at) {
      fits = count_axes(*schema.element, offset + (at * schema.element->size), shape);
    }
    return fits;
  }
  shape.is_double = shape.axes == 0 ? schema.kind == ValueKind::float64 : shape.is_double;
  ++shape.axes;
  return schema.kind == (shape.is_double ? ValueKind::float64 : ValueKind::float32) &&
         offset == (shape.axes - 1) * schema.size;
}

} // namespace

SpaceShape default_shape(const ComponentInfo& type, const Schema& schema, const char* call) {
  SpaceShape shape{.axes = 0};
  if (!count_axes(schema, 0, shape) || shape.axes < 2 || shape.axes > 3) {
    fail(
        Errc::bad_argument, {call, type.name},
        "a position has 2 or 3 fields that Muster can see, all float or all double, and no others");
  }
  return shape;
}

BodyEntry& open_body(WorldCore& core, const BodyKind& kind, const char* call) {
  Vector<Box<BodyEntry>>& entries = registry_to_change(core, call).entries;
  const auto known =
      std::ranges::find(entries, &kind, [](const Box<BodyEntry>& entry) { return entry->kind; });
  if (known != entries.end()) {
    return **known;
  }
  SystemHost& host = system_host_of(core);
  reserve_more(entries);
  auto entry = Box<BodyEntry>::make(host.memory);
  entry->kind = &kind;
  entry->body = kind.make(core);
  if (kind.keyed_type != nullptr) {
    entry->follower =
        Box<KeyFollower>::make(host.memory, host, host.store.component(*kind.keyed_type),
                               static_cast<KeyedBody&>(*entry->body));
  }
  return *entries.emplace_back(std::move(entry));
}

KeyedBody& current_keys(BodyEntry* entry, const char* call) {
  if (entry == nullptr || !entry->follower) [[unlikely]] {
    fail_disposed(call);
  }
  entry->follower->bring_up_to_date(call);
  return static_cast<KeyedBody&>(*entry->body);
}

void set_space(WorldCore& core, const ComponentInfo& type, const Schema& schema, double cell,
               const std::array<double, 3>& wrap) {
  const char* const call = "configure_space";
  SpaceShape shape = default_shape(type, schema, call);
  const auto is_length = [](double length) { return length >= 1e-30 && length <= 1e30; };
  if (!is_length(cell) ||
      !std::ranges::all_of(wrap, [&](double length) { return length == 0 || is_length(length); })) {
    fail(Errc::bad_argument, {call, type.name},
         "the cell, and each length that is not 0, must be from 1e-30 to 1e30");
  }
  shape.cell = cell;
  for (std::size_t axis = 0; axis < shape.axes; ++axis) {
    shape.wrap[axis] =
        shape.is_double ? wrap[axis] : static_cast<double>(static_cast<float>(wrap[axis]));
  }
  auto& spaces = registry_to_change(core, call).spaces;
  const Component* component = &host_of(core).store.component(type);
  spaces.emplace_back(component, shape);
  spaces.erase(std::remove_if(spaces.begin(), spaces.end() - 1,
                              [&](const auto& one) { return one.first == component; }),
               spaces.end() - 1);
}

void set_space_split(WorldCore& core, const SpaceSplit* split) {
  registry_to_change(core, "Domain").split = split;
}

void end_space_split(Host& host) noexcept {
  if (auto* registry = host.attachments.find<IndexRegistry>()) {
    registry->split = nullptr;
  }
}

void outdate_space_parts(Host& host) noexcept {
  if (auto* registry = host.attachments.find<IndexRegistry>()) {
    ++registry->split_round;
  }
}

const SpaceSplit* space_split_of(WorldCore& core) noexcept {
  const IndexRegistry* registry = host_of(core).attachments.find<IndexRegistry>();
  return registry != nullptr ? registry->split : nullptr;
}

bool join_split_space(WorldCore& core, PointGrid& grid, const QueryPlan& plan) {
  const SpaceSplit* split = space_split_of(core);
  grid.part = split != nullptr ? std::optional(split->part_for(plan)) : std::nullopt;
  if (grid.part) {
    grid.part->latest_round = &host_of(core).attachments.find<IndexRegistry>()->split_round;
    grid.part->round = *grid.part->latest_round;
  }
  return split != nullptr;
}

bool is_remote_copy(const PointGrid& grid, Entity entity) noexcept {
  return grid.part && grid.part->store->is_remote_copy(entity);
}

SpaceShape shape_of_space(WorldCore& core, const ComponentInfo& type, const Schema& schema) {
  const Component* component = core.directory.find(type);
  const IndexRegistry* registry = host_of(core).attachments.find<IndexRegistry>();
  if (registry == nullptr) {
    return default_shape(type, schema, "Spatial");
  }
  for (const auto& [configured, shape] : registry->spaces) {
    if (configured == component) {
      SpaceShape present =
          default_shape(type, schema, "Spatial"); // A plugin may have changed the type.
      present.cell = shape.cell;
      present.wrap = shape.wrap;
      return present;
    }
  }
  return default_shape(type, schema, "Spatial");
}

} // namespace muster::detail
