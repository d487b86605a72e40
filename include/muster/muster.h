#ifndef MUSTER_MUSTER_H
#define MUSTER_MUSTER_H

/* Muster for C99, and for every language that can call C. Link the shared library muster::c.
 *
 * A call that can fail returns a status, and then muster_last_error says why. Its results are
 * written through the last parameters, and only if it succeeds.
 *
 * Each pointer to an incomplete type is a handle. It lasts until muster_release, or until its world
 * ends. A handle that is null, has ended, is of another kind or belongs to another world is the
 * error MUSTER_BAD_HANDLE. Use a world and its handles from one thread at a time.
 *
 * Each struct starts with its own size, which MUSTER_INIT sets. Later releases only append fields,
 * whose zero means what was done before. A null pointer to options means the defaults.
 *
 * A value is passed as an address and a size, which must be those of the type. A type that is more
 * than its bytes, such as one with a string, is passed as a muster_value with the size
 * MUSTER_BOXED.
 *
 * A list is written to `out` as far as `capacity` goes, and `count` gets its whole length. So is a
 * text, which always ends with a zero that `count` leaves out. */

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size,cppcoreguidelines-*)
 */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
namespace muster {
class World;
class Pipeline;
} // namespace muster
typedef muster::World muster_cpp_world;
typedef muster::Pipeline muster_cpp_pipeline;
extern "C" {
#else
typedef struct muster_cpp_world muster_cpp_world;
typedef struct muster_cpp_pipeline muster_cpp_pipeline;
#endif

#define MUSTER_INIT(type) .size = sizeof(type)
#define MUSTER_BOXED SIZE_MAX

/* BEGIN DECLARATIONS. An FFI can read what lies between these two marks as it is. */

typedef uint64_t muster_entity; /* Zero is null. It has a meaning in one world only. */
typedef struct muster_world muster_world;
typedef struct muster_type muster_type;
typedef struct muster_value muster_value;
typedef struct muster_query muster_query;
typedef struct muster_hook muster_hook;
typedef struct muster_reader muster_reader;
typedef struct muster_pipeline muster_pipeline;
typedef struct muster_index muster_index;
typedef struct muster_space muster_space;
typedef struct muster_buffer muster_buffer;
typedef struct muster_checkpoint muster_checkpoint;

typedef int32_t muster_status;
enum {
  MUSTER_OK = 0,
  MUSTER_DEAD_ENTITY = 1,
  MUSTER_MISSING_COMPONENT = 2,
  MUSTER_MISSING_RESOURCE = 3,
  MUSTER_DURING_ITERATION = 4,
  MUSTER_DISPOSED = 5,
  MUSTER_CYCLE = 6,
  MUSTER_LIMIT = 7,
  MUSTER_TYPE_CONFLICT = 8,
  MUSTER_UNDECLARED = 9,
  MUSTER_BAD_DATA = 10,
  MUSTER_IO = 11,
  MUSTER_NOT_COPYABLE = 12,
  MUSTER_BAD_ARGUMENT = 13,
  MUSTER_FORBIDDEN = 14,
  MUSTER_BAD_HANDLE = 100,
  MUSTER_OUT_OF_MEMORY = 101,
  MUSTER_EXCEPTION = 102 /* C++ code of the host has thrown something else. */
};

/* As in "1.1.0". */
const char* muster_version(void);
/* The message of this thread's last failed call. It lasts until the next. */
const char* muster_last_error(void);
/* A callback returns this to fail with a message. The call that led to it then fails too. */
muster_status muster_fail(muster_status status, const char* message);
/* Ends a handle of any kind, or does nothing for null. A world, a pipeline, an index or a
 * checkpoint cannot end inside a loop, hook or system. */
muster_status muster_release(const void* handle);

/* Worlds */

typedef struct muster_world_options {
  size_t size;
  size_t capacity;  /* The entities to make room for at first. */
  uint32_t threads; /* Zero means one. */
  uint32_t stable_rows;
} muster_world_options;

muster_status muster_world_new(const muster_world_options* options, muster_world** world);
muster_status muster_world_size(muster_world* world, size_t* entities);
muster_status muster_flush(muster_world* world);

/* Types */

typedef int32_t muster_kind;
enum {
  MUSTER_BOOL = 0,
  MUSTER_I8 = 1,
  MUSTER_I16 = 2,
  MUSTER_I32 = 3,
  MUSTER_I64 = 4,
  MUSTER_U8 = 5,
  MUSTER_U16 = 6,
  MUSTER_U32 = 7,
  MUSTER_U64 = 8,
  MUSTER_F32 = 9,
  MUSTER_F64 = 10,
  MUSTER_ENTITY = 11,
  MUSTER_REF =
      12, /* A muster_entity that gets its bit 31 set when its target dies, and is then null. */
  MUSTER_INTERNED = 13,
  MUSTER_STRING = 14,
  MUSTER_BOUNDED_STRING = 15,
  MUSTER_STRUCT = 16,
  MUSTER_ARRAY = 17,
  MUSTER_VECTOR = 18,
  MUSTER_OPTIONAL = 19,
  MUSTER_OPAQUE = 20,
  MUSTER_SET = 21,
  MUSTER_MAP = 22,
  MUSTER_VARIANT = 23
};

typedef struct muster_field {
  size_t size;
  const char* name;
  muster_kind kind;    /* From MUSTER_BOOL to MUSTER_STRING, or MUSTER_STRUCT. */
  uint32_t is_vector;  /* It makes a vector of what the others describe. */
  size_t count;        /* Above zero, it makes an array. */
  muster_type* nested; /* For MUSTER_STRUCT. */
  /* The default of a plain field, as a value of `initial_size`. Null means zero or empty. */
  const void* initial;
  size_t initial_size;
} muster_field;

enum { MUSTER_AUTOMATIC = 0, MUSTER_TABLE = 1, MUSTER_BITMAP = 2, MUSTER_SPARSE = 3 };
enum {
  MUSTER_BY_FIELD = 1, /* It keeps one array for each field. */
  MUSTER_TRANSIENT = 2,
  MUSTER_LINK = 4, /* The four after it are for link types. */
  MUSTER_MANY = 8,
  MUSTER_ACYCLIC = 16,
  MUSTER_SYMMETRIC = 32,
  MUSTER_DIES_WITH_TARGET = 64
};

typedef struct muster_type_options {
  size_t size;
  const char* name;
  const muster_field* fields; /* They are laid out as in a C struct. */
  size_t field_count;
  size_t value_size; /* If it is not zero, another size of the value is an error. */
  uint32_t storage;
  uint32_t flags;
  uint32_t version;
  uint32_t reserved; /* It must be zero. */
} muster_type_options;

typedef struct muster_layout {
  size_t size;
  size_t offset;
  size_t bytes;
  size_t count;     /* Of its fields, or of the elements of an array. */
  const char* name; /* Of the type, if it has one. It lasts until this thread's next such call. */
  muster_kind kind;
  uint32_t is_plain; /* It is no more than its bytes. */
} muster_layout;

/* These two give a type's one handle, which needs no release. */
muster_status muster_type_define(muster_world* world, const muster_type_options* options,
                                 muster_type** type);
/* Finds a declared type, also one of C++, or "muster::ChildOf". */
muster_status muster_type_find(muster_world* world, const char* name, muster_type** type);
/* Describes the part at a path such as "place.x" or "cells[2]". The empty path is the whole. */
muster_status muster_type_layout(muster_type* type, const char* path, muster_layout* layout);
muster_status muster_type_field(muster_type* type, const char* path, size_t number, char* out,
                                size_t capacity, size_t* count);

/* Boxed values. Their paths may lead into containers, as "items[2].count" does. */

muster_status muster_value_new(muster_type* type, muster_value** value);
/* These two are for a part that is no more than its bytes. */
muster_status muster_value_get(muster_value* value, const char* path, void* out, size_t size);
muster_status muster_value_set(muster_value* value, const char* path, const void* part,
                               size_t size);
/* These two are for a string, interned or not, or for the name of an enum's value. */
muster_status muster_value_text(muster_value* value, const char* path, char* out, size_t capacity,
                                size_t* count);
muster_status muster_value_set_text(muster_value* value, const char* path, const char* text);
muster_status muster_value_length(muster_value* value, const char* path, size_t* length);
muster_status muster_value_resize(muster_value* value, const char* path, size_t length);

/* Entities. Inside a loop or hook, the calls that change anything are queued, apart from
 * muster_write. A null `value` stands for the type's default. */

typedef struct muster_part {
  size_t size;
  muster_type* type;
  const void* value;
  size_t value_size;
} muster_part;

muster_status muster_spawn(muster_world* world, const muster_part* parts, size_t count,
                           muster_entity* entity);
muster_status muster_destroy(muster_world* world, muster_entity entity);
muster_status muster_alive(muster_world* world, muster_entity entity, int* is_alive);
muster_status muster_clone(muster_world* world, muster_entity entity, muster_entity* copy);
muster_status muster_make_prefab(muster_world* world, muster_entity root);
muster_status muster_instantiate(muster_world* world, muster_entity prefab, muster_entity* copy);
/* With a null type, it switches the whole entity. */
muster_status muster_enable(muster_world* world, muster_entity entity, muster_type* type, int on);

muster_status muster_set(muster_world* world, muster_entity entity, muster_type* type,
                         const void* value, size_t size);
/* Overwrites a component that the entity has, at once. It counts as a change, and runs no hook. */
muster_status muster_write(muster_world* world, muster_entity entity, muster_type* type,
                           const void* value, size_t size);
muster_status muster_get(muster_world* world, muster_entity entity, muster_type* type, void* out,
                         size_t size);
muster_status muster_has(muster_world* world, muster_entity entity, muster_type* type, int* has);
muster_status muster_remove(muster_world* world, muster_entity entity, muster_type* type);

muster_status muster_link(muster_world* world, muster_entity from, muster_entity to,
                          muster_type* type, const void* value, size_t size);
muster_status muster_unlink(muster_world* world, muster_entity from, muster_entity to,
                            muster_type* type);
muster_status muster_link_get(muster_world* world, muster_entity from, muster_entity to,
                              muster_type* type, void* out, size_t size);
muster_status muster_targets(muster_world* world, muster_entity from, muster_type* type,
                             muster_entity* out, size_t capacity, size_t* count);
muster_status muster_sources(muster_world* world, muster_entity to, muster_type* type,
                             muster_entity* out, size_t capacity, size_t* count);

muster_status muster_set_name(muster_world* world, muster_entity entity, const char* name);
muster_status muster_path(muster_world* world, muster_entity entity, char* out, size_t capacity,
                          size_t* count);
/* It gives zero if nothing has that path. */
muster_status muster_lookup(muster_world* world, const char* path, muster_entity* entity);

/* Resources and events. The name of a resource may be null. */

muster_status muster_resource_set(muster_world* world, muster_type* type, const char* name,
                                  const void* value, size_t size);
muster_status muster_resource_get(muster_world* world, muster_type* type, const char* name,
                                  void* out, size_t size);

muster_status muster_send(muster_world* world, muster_type* type, const void* value, size_t size);
/* It reads the events that are sent from now on. */
muster_status muster_reader_new(muster_world* world, muster_type* type, muster_reader** reader);
muster_status muster_reader_next(muster_reader* reader, void* out, size_t size, int* found);

/* Hooks. Each lasts until it is released. `target` is zero except for a link. */

enum {
  MUSTER_ON_ADD = 0,
  MUSTER_ON_SET = 1,
  MUSTER_ON_REMOVE = 2,
  MUSTER_ON_LINK = 3,
  MUSTER_ON_UNLINK = 4
};
typedef muster_status (*muster_hook_fn)(muster_world* world, muster_entity entity,
                                        muster_entity target, void* user);

muster_status muster_hook_new(muster_world* world, muster_type* type, uint32_t when,
                              muster_hook_fn call, void* user, muster_hook** hook);

/* Queries */

enum {
  MUSTER_READ = 0, /* These three give a column. */
  MUSTER_WRITE = 1,
  MUSTER_MAYBE = 2,
  MUSTER_WITH = 3,
  MUSTER_WITHOUT = 4,
  MUSTER_ADDED = 5,
  MUSTER_CHANGED = 6
};

typedef struct muster_term {
  size_t size;
  muster_type* type;
  const char* path;  /* The part that the column gives. Null means the whole value. */
  size_t value_size; /* If it is not zero, another size of that part is an error. */
  uint32_t role;
  uint32_t reserved; /* It must be zero. */
} muster_term;

typedef struct muster_query_options {
  size_t size;
  const muster_term* terms;
  size_t term_count;
  const char* text; /* Further filters, such as "!Frozen, DockedAt($this, $p), Planet($p)". */
} muster_query_options;

/* Some rows that follow each other. It is valid during the callback. */
typedef struct muster_rows {
  size_t size;
  size_t count;
  const muster_entity* entities;
  void* const* columns;  /* One for each term. It is null for a filter, and for what is absent. */
  const size_t* strides; /* The bytes from one row's value to the next. */
} muster_rows;
typedef muster_status (*muster_rows_fn)(muster_world* world, const muster_rows* rows, void* user);

muster_status muster_query_new(muster_world* world, const muster_query_options* options,
                               muster_query** query);
muster_status muster_query_each(muster_query* query, muster_rows_fn call, void* user);
muster_status muster_query_entities(muster_query* query, muster_entity* out, size_t capacity,
                                    size_t* count);
/* Opens a new window for MUSTER_ADDED and MUSTER_CHANGED. */
muster_status muster_query_advance(muster_query* query);

/* Systems. Each has the whole world to itself. */

typedef struct muster_pipeline_options {
  size_t size;
  const char* const* stages;
  size_t stage_count;
  double fixed_step;
} muster_pipeline_options;

typedef struct muster_system_options {
  size_t size;
  const char* stage;
  const char* after; /* These two name a system or a set. */
  const char* before;
  int32_t order;
  uint32_t every; /* Zero means one. */
} muster_system_options;

typedef struct muster_time {
  size_t size;
  uint64_t tick;
  double delta;
  double elapsed;
} muster_time;
typedef muster_status (*muster_system_fn)(muster_world* world, const muster_time* time, void* user);

muster_status muster_pipeline_new(muster_world* world, const muster_pipeline_options* options,
                                  muster_pipeline** pipeline);
muster_status muster_system_add(muster_pipeline* pipeline, const char* name, muster_system_fn call,
                                void* user, const muster_system_options* options);
muster_status muster_system_remove(muster_pipeline* pipeline, const char* name);
/* The delta, like a fixed step, is rounded to a float. */
muster_status muster_pipeline_run(muster_pipeline* pipeline, double delta);

/* Indexes and neighbours */

/* It follows a field that is a number, a handle or a string. */
muster_status muster_index_new(muster_world* world, muster_type* type, const char* path,
                               muster_index** index);
/* Finds the keys from `low` to `high`, in order. Both have `size`, or are texts with the size 0. */
muster_status muster_index_between(muster_index* index, const void* low, const void* high,
                                   size_t size, muster_entity* out, size_t capacity, size_t* count);

typedef struct muster_space_options {
  size_t size;
  double cell;    /* About the radius of most searches. Zero means one. */
  double wrap[3]; /* The lengths of a torus. Zero leaves an axis open. */
} muster_space_options;

/* It has copies of the positions of the query's matches, as of now and then of each update. */
muster_status muster_space_new(muster_query* query, muster_type* position,
                               const muster_space_options* options, muster_space** space);
muster_status muster_space_update(muster_space* space);
/* `centre` has a number for each axis of the position. */
muster_status muster_space_within(muster_space* space, const double* centre, double radius,
                                  muster_entity* out, size_t capacity, size_t* count);
/* Finds up to `capacity`, the nearest first. */
muster_status muster_space_nearest(muster_space* space, const double* centre, double radius,
                                   muster_entity* out, size_t capacity, size_t* count);

/* Saves, scenes and rollback. The name of a file is in UTF-8. */

typedef struct muster_save_options {
  size_t size;
  muster_pipeline* pipeline; /* Its state is saved, loaded or rolled back too. */
  uint32_t is_json;          /* A load of JSON also takes a scene. */
  uint32_t compression;      /* For saving: a zstd level, or zero. */
  uint32_t as_new;           /* For loading: it adds copies of the entities. */
  uint32_t reserved;         /* It must be zero. */
  uint64_t max_bytes;        /* For loading: zero means 4 GiB. */
} muster_save_options;

muster_status muster_save(muster_world* world, const muster_save_options* options,
                          muster_buffer** buffer);
/* The bytes last as long as the buffer. */
muster_status muster_buffer_bytes(muster_buffer* buffer, const void** bytes, size_t* size);
muster_status muster_load(muster_world* world, const void* bytes, size_t size,
                          const muster_save_options* options);
muster_status muster_save_file(muster_world* world, const char* path,
                               const muster_save_options* options);
muster_status muster_load_file(muster_world* world, const char* path,
                               const muster_save_options* options);
muster_status muster_checksum(muster_world* world, uint64_t* checksum);

/* If `*checkpoint` is null it makes one, and else it fills that one again. */
muster_status muster_checkpoint_take(muster_world* world, const muster_save_options* options,
                                     muster_checkpoint** checkpoint);
muster_status muster_rollback(muster_world* world, muster_checkpoint* checkpoint,
                              const muster_save_options* options);

/* END DECLARATIONS */

/* Lends a C++ program's world to a script. Both must be built from one release of Muster. Releasing
 * the handle ends the script's hooks and systems, and leaves the world alive. */
muster_status muster_world_borrow(muster_cpp_world* host, muster_world** world);
/* Release the handle before the C++ pipeline ends or moves. That removes the systems that it added.
 */
muster_status muster_pipeline_borrow(muster_world* world, muster_cpp_pipeline* host,
                                     muster_pipeline** pipeline);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size,cppcoreguidelines-*) */

#endif
