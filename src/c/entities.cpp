// Worlds, and the calls on single entities, links and resources.

#include "c/objects.hpp"

using namespace muster;
using namespace muster::detail;
using namespace muster::detail::c;

muster_status muster_world_new(const muster_world_options* options, muster_world** world) {
  return guard(__func__, [&] {
    const muster_world_options own = read_struct(options, "muster_world_options");
    give<WorldObject>(
        world, nullptr,
        WorldOptions{.capacity = own.capacity != 0 ? own.capacity : WorldOptions().capacity,
                     .threads = std::max(own.threads, 1U),
                     .stable_rows = own.stable_rows != 0});
  });
}

muster_status muster_world_borrow(muster_cpp_world* host, muster_world** world) {
  return guard(__func__, [&] {
    host_of(Handles::core(given(host, "host")), "muster_world_borrow");
    give<WorldObject>(world, nullptr, *host);
  });
}

muster_status muster_world_size(muster_world* world, size_t* entities) {
  return in_world(__func__, world,
                  [&](const InWorld& in) { given(entities, "entities") = in.world.size(); });
}

muster_status muster_flush(muster_world* world) {
  return in_world(__func__, world, [&](const InWorld& in) { in.world.flush(); });
}

muster_status muster_spawn(muster_world* world, const muster_part* parts, size_t count,
                           muster_entity* entity) {
  return in_world(__func__, world, [&](const InWorld& in) {
    std::vector<RuntimeValue> values;
    const std::vector<muster_part> all = read_structs(parts, count, "muster_part");
    values.reserve(all.size());
    for (const muster_part& part : all) {
      values.push_back(in.take(in.type(part.type), part.value, part.value_size));
    }
    RowSpawner spawner(in.world, values);
    const Entity made = spawner.spawn();
    spawner.finish();
    entity != nullptr ? void(*entity = made.bits()) : void();
  });
}

muster_status muster_destroy(muster_world* world, muster_entity entity) {
  return in_world(__func__, world, [&](const InWorld& in) { in.world.destroy(entity_of(entity)); });
}

muster_status muster_alive(muster_world* world, muster_entity entity, int* is_alive) {
  return in_world(__func__, world, [&](const InWorld& in) {
    given(is_alive, "is_alive") = in.world.alive(entity_of(entity)) ? 1 : 0;
  });
}

muster_status muster_clone(muster_world* world, muster_entity entity, muster_entity* copy) {
  return in_world(__func__, world, [&](const InWorld& in) {
    muster_entity& result = given(copy, "copy");
    result = in.world.clone(entity_of(entity)).bits();
  });
}

muster_status muster_make_prefab(muster_world* world, muster_entity root) {
  return in_world(__func__, world,
                  [&](const InWorld& in) { in.world.make_prefab(entity_of(root)); });
}

muster_status muster_instantiate(muster_world* world, muster_entity prefab, muster_entity* copy) {
  return in_world(__func__, world, [&](const InWorld& in) {
    muster_entity& result = given(copy, "copy");
    result = in.world.instantiate(entity_of(prefab)).bits();
  });
}

muster_status muster_enable(muster_world* world, muster_entity entity, muster_type* type, int on) {
  return in_world(__func__, world, [&](const InWorld& in) {
    type != nullptr ? in.world.enable(entity_of(entity), in.type(type), on != 0)
                    : in.world.enable(entity_of(entity), on != 0);
  });
}

muster_status muster_set(muster_world* world, muster_entity entity, muster_type* type,
                         const void* value, size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    in.world.set(entity_of(entity), in.take(in.type(type), value, size));
  });
}

muster_status muster_write(muster_world* world, muster_entity entity, muster_type* type,
                           const void* value, size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const RuntimeValue taken = in.take(in.type(type), value, size);
    in.world.get_mut(entity_of(entity), taken.type()).assign(taken);
  });
}

muster_status muster_get(muster_world* world, muster_entity entity, muster_type* type, void* out,
                         size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const RuntimeType of = in.type(type);
    in.put(of, in.world.get(entity_of(entity), of), out, size);
  });
}

muster_status muster_has(muster_world* world, muster_entity entity, muster_type* type, int* has) {
  return in_world(__func__, world, [&](const InWorld& in) {
    given(has, "has") = in.world.has(entity_of(entity), in.type(type)) ? 1 : 0;
  });
}

muster_status muster_remove(muster_world* world, muster_entity entity, muster_type* type) {
  return in_world(__func__, world,
                  [&](const InWorld& in) { in.world.remove(entity_of(entity), in.type(type)); });
}

muster_status muster_link(muster_world* world, muster_entity from, muster_entity to,
                          muster_type* type, const void* value, size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    in.world.link(entity_of(from), entity_of(to), in.take(in.type(type), value, size));
  });
}

muster_status muster_unlink(muster_world* world, muster_entity from, muster_entity to,
                            muster_type* type) {
  return in_world(__func__, world, [&](const InWorld& in) {
    in.world.unlink(entity_of(from), entity_of(to), in.type(type));
  });
}

muster_status muster_link_get(muster_world* world, muster_entity from, muster_entity to,
                              muster_type* type, void* out, size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const RuntimeType of = in.type(type);
    in.put(of, in.world.view(entity_of(from), entity_of(to), of), out, size);
  });
}

muster_status muster_targets(muster_world* world, muster_entity from, muster_type* type,
                             muster_entity* out, size_t capacity, size_t* count) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const auto found = in.world.targets(entity_of(from), in.type(type));
    give_entities({found.begin(), found.end()}, out, capacity, count);
  });
}

muster_status muster_sources(muster_world* world, muster_entity to, muster_type* type,
                             muster_entity* out, size_t capacity, size_t* count) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const auto found = in.world.sources(entity_of(to), in.type(type));
    give_entities({found.begin(), found.end()}, out, capacity, count);
  });
}

muster_status muster_set_name(muster_world* world, muster_entity entity, const char* name) {
  return in_world(__func__, world, [&](const InWorld& in) {
    in.world.set_name(entity_of(entity), given_text(name, "name"));
  });
}

muster_status muster_path(muster_world* world, muster_entity entity, char* out, size_t capacity,
                          size_t* count) {
  return in_world(__func__, world, [&](const InWorld& in) {
    give_text(in.world.path(entity_of(entity)), out, capacity, count);
  });
}

muster_status muster_lookup(muster_world* world, const char* path, muster_entity* entity) {
  return in_world(__func__, world, [&](const InWorld& in) {
    given(entity, "entity") = in.world.lookup(given_text(path, "path")).bits();
  });
}

muster_status muster_resource_set(muster_world* world, muster_type* type, const char* name,
                                  const void* value, size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    in.world.set_resource(in.take(in.type(type), value, size), text_or_empty(name));
  });
}

muster_status muster_resource_get(muster_world* world, muster_type* type, const char* name,
                                  void* out, size_t size) {
  return in_world(__func__, world, [&](const InWorld& in) {
    const RuntimeType of = in.type(type);
    in.put(of, std::as_const(in.world).resource(of, text_or_empty(name)), out, size);
  });
}
