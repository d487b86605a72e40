/* Every call of the C interface, and the values of its constants. */

#include <muster/muster.h>

#include <stdio.h>
#include <string.h>

static int failures = 0;
static void check(int holds, int line) {
  if (!holds) {
    printf("line %d fails; the last error is: %s\n", line, muster_last_error());
    ++failures;
  }
}
#define EXPECT(holds) check(holds, __LINE__)
#define OK(call) EXPECT((call) == MUSTER_OK)

typedef struct Place {
  float x, y;
} Place;

static muster_world* world;
static muster_type *place, *bag, *owes;
static muster_entity smith, baker;
static muster_entity found[4];
static size_t count;
static char text[32];

static void define_types(void) {
  const float one = 1;
  const muster_field xy[] = {{MUSTER_INIT(muster_field), .name = "x", .kind = MUSTER_F32},
                             {MUSTER_INIT(muster_field), .name = "y", .kind = MUSTER_F32,
                              .initial = &one, .initial_size = sizeof one}};
  muster_type_options options = {MUSTER_INIT(muster_type_options),
                                 .name = "Place",
                                 .fields = xy,
                                 .field_count = 2,
                                 .value_size = sizeof(Place),
                                 .storage = MUSTER_TABLE,
                                 .flags = MUSTER_BY_FIELD,
                                 .version = 1};
  OK(muster_type_define(world, &options, &place));
  const muster_field contents[] = {
      {MUSTER_INIT(muster_field), .name = "label", .kind = MUSTER_STRING},
      {MUSTER_INIT(muster_field), .name = "finds", .kind = MUSTER_STRUCT, .is_vector = 1,
       .nested = place},
      {MUSTER_INIT(muster_field), .name = "coins", .kind = MUSTER_I16, .count = 3}};
  options = (muster_type_options){MUSTER_INIT(muster_type_options), .name = "Bag",
                                  .fields = contents, .field_count = 3, .storage = MUSTER_SPARSE};
  OK(muster_type_define(world, &options, &bag));
  options = (muster_type_options){
      MUSTER_INIT(muster_type_options), .name = "Owes", .fields = xy, .field_count = 1,
      .flags = MUSTER_LINK | MUSTER_MANY | MUSTER_ACYCLIC | MUSTER_DIES_WITH_TARGET};
  OK(muster_type_define(world, &options, &owes));

  muster_type* again = NULL;
  muster_layout layout = {MUSTER_INIT(muster_layout)};
  OK(muster_type_find(world, "Place", &again));
  OK(muster_type_layout(again, "y", &layout));
  OK(muster_type_field(bag, "", 1, text, sizeof text, NULL));
  EXPECT(again == place && layout.offset == 4 && layout.bytes == 4 && layout.kind == MUSTER_F32 &&
         layout.is_plain);
  EXPECT(strcmp(text, "finds") == 0);
}

static void use_entities(void) {
  const Place far = {10, 0};
  const muster_part part = {MUSTER_INIT(muster_part), place, &far, sizeof far};
  Place got = {0, 0};
  int is_so = 0;
  OK(muster_spawn(world, &part, 1, &smith));
  OK(muster_spawn(world, NULL, 0, &baker));
  OK(muster_set(world, baker, place, NULL, 0));
  OK(muster_get(world, baker, place, &got, sizeof got));
  OK(muster_write(world, baker, place, &got, sizeof got));
  OK(muster_has(world, baker, place, &is_so));
  EXPECT(got.y == 1 && is_so);

  muster_entity prefab = 0;
  OK(muster_clone(world, smith, &prefab));
  OK(muster_make_prefab(world, prefab));
  OK(muster_instantiate(world, prefab, found));
  OK(muster_enable(world, found[0], place, 0));
  OK(muster_remove(world, found[0], place));
  OK(muster_destroy(world, found[0]));
  OK(muster_flush(world));
  OK(muster_alive(world, found[0], &is_so));
  OK(muster_world_size(world, &count));
  EXPECT(!is_so && count == 3);

  OK(muster_set_name(world, smith, "smith"));
  OK(muster_lookup(world, "smith", found));
  OK(muster_path(world, smith, text, 3, &count));
  EXPECT(found[0] == smith && strcmp(text, "sm") == 0 && count == 5);
}

static void use_boxes(void) {
  muster_value *given = NULL, *taken = NULL;
  float x = 4;
  OK(muster_value_new(bag, &given));
  OK(muster_value_new(bag, &taken));
  OK(muster_value_set_text(given, "label", "loot"));
  OK(muster_value_resize(given, "finds", 2));
  OK(muster_value_set(given, "finds[1].x", &x, sizeof x));
  OK(muster_set(world, smith, bag, given, MUSTER_BOXED));
  OK(muster_get(world, smith, bag, taken, MUSTER_BOXED));
  x = 0;
  OK(muster_value_get(taken, "finds[1].x", &x, sizeof x));
  OK(muster_value_text(taken, "label", text, sizeof text, NULL));
  OK(muster_value_length(taken, "finds", &count));
  EXPECT(x == 4 && strcmp(text, "loot") == 0 && count == 2);
}

static muster_status note_target(muster_world* own, muster_entity entity, muster_entity target,
                                 void* user) {
  *(muster_entity*)user = own == world && entity == smith ? target : 0;
  return MUSTER_OK;
}

static void use_links_and_events(void) {
  muster_hook* hook = NULL;
  muster_entity heard = 0;
  float debt = 3;
  OK(muster_hook_new(world, owes, MUSTER_ON_LINK, note_target, &heard, &hook));
  OK(muster_link(world, smith, baker, owes, &debt, sizeof debt));
  EXPECT(muster_link(world, baker, smith, owes, NULL, 0) == MUSTER_CYCLE);
  debt = 0;
  OK(muster_link_get(world, smith, baker, owes, &debt, sizeof debt));
  OK(muster_targets(world, smith, owes, found, 4, &count));
  EXPECT(heard == baker && debt == 3 && count == 1 && found[0] == baker);
  OK(muster_unlink(world, smith, baker, owes));
  OK(muster_sources(world, baker, owes, NULL, 0, &count));
  EXPECT(count == 0);

  muster_reader* reader = NULL;
  Place home = {5, 6};
  Place got = {0, 0};
  int has_one = 0;
  OK(muster_resource_set(world, place, "home", &home, sizeof home));
  OK(muster_resource_get(world, place, "home", &got, sizeof got));
  EXPECT(got.y == 6 &&
         muster_resource_get(world, place, NULL, &got, sizeof got) == MUSTER_MISSING_RESOURCE);
  OK(muster_reader_new(world, place, &reader));
  OK(muster_send(world, place, NULL, 0));
  OK(muster_reader_next(reader, &got, sizeof got, &has_one));
  EXPECT(has_one && got.y == 1);
  OK(muster_reader_next(reader, &got, sizeof got, &has_one));
  EXPECT(!has_one);
}

static muster_status shift_rows(muster_world* own, const muster_rows* rows, void* user) {
  (void)own;
  (void)user;
  for (size_t row = 0; row < rows->count; ++row) {
    ((float*)rows->columns[0])[row] +=
        rows->entities[row] != 0 && rows->strides[0] == sizeof(float) ? 1.0F : 0.0F;
  }
  return MUSTER_OK;
}

static muster_status shift(muster_world* own, const muster_time* time, void* query) {
  (void)own;
  return time->delta == 1 && time->elapsed == (double)time->tick + 1
             ? muster_query_each(query, shift_rows, NULL)
             : muster_fail(MUSTER_BAD_ARGUMENT, "the time is wrong");
}

static muster_pipeline* use_systems(void) {
  const muster_term terms[] = {
      {MUSTER_INIT(muster_term), .type = place, .path = "x", .value_size = 4, .role = MUSTER_WRITE},
      {MUSTER_INIT(muster_term), .type = bag, .role = MUSTER_WITHOUT}};
  const muster_query_options spec = {MUSTER_INIT(muster_query_options), terms, 2, "!Owes"};
  const char* const stages[] = {"think", "move"};
  const muster_pipeline_options how = {MUSTER_INIT(muster_pipeline_options), stages, 2,
                                       .fixed_step = 1};
  const muster_system_options when = {MUSTER_INIT(muster_system_options), .stage = "move",
                                      .after = "idle", .order = 1, .every = 1};
  muster_query* query = NULL;
  muster_pipeline* update = NULL;
  OK(muster_query_new(world, &spec, &query));
  OK(muster_pipeline_new(world, &how, &update));
  OK(muster_system_add(update, "idle", shift, query, NULL));
  OK(muster_system_remove(update, "idle"));
  OK(muster_system_add(update, "shift", shift, query, &when));
  OK(muster_pipeline_run(update, 2));
  OK(muster_query_advance(query));
  OK(muster_query_entities(query, found, 4, &count));
  EXPECT(count == 1 && found[0] == baker);

  const float two = 2;
  muster_index* index = NULL;
  OK(muster_index_new(world, place, "x", &index));
  OK(muster_index_between(index, &two, &two, sizeof two, found, 4, &count));
  EXPECT(count == 1 && found[0] == baker);

  const muster_space_options torus = {MUSTER_INIT(muster_space_options), .cell = 2,
                                      .wrap = {20, 0}};
  const double centre[] = {19, 1};
  muster_space* space = NULL;
  OK(muster_space_new(query, place, &torus, &space));
  OK(muster_space_update(space));
  OK(muster_space_within(space, centre, 2.5, found, 4, &count));
  EXPECT(count == 0);
  OK(muster_space_nearest(space, centre, 3.5, found, 4, &count));
  EXPECT(count == 1 && found[0] == baker);
  return update;
}

static void use_saves(muster_pipeline* update) {
  muster_save_options options = {MUSTER_INIT(muster_save_options), .pipeline = update,
                                 .compression = 1};
  muster_buffer* buffer = NULL;
  muster_checkpoint* point = NULL;
  const void* bytes = NULL;
  uint64_t before = 0, after = 1;
  OK(muster_checksum(world, &before));
  OK(muster_save(world, &options, &buffer));
  OK(muster_checkpoint_take(world, &options, &point));
  OK(muster_buffer_bytes(buffer, &bytes, &count));
  for (int way = 0; way < 3; ++way) {
    options = (muster_save_options){MUSTER_INIT(muster_save_options), .pipeline = update,
                                    .is_json = way == 2, .max_bytes = 1 << 24};
    OK(muster_save_file(world, "release_interface.sav", &options));
    OK(muster_pipeline_run(update, 1));
    OK(way == 0 ? muster_rollback(world, point, &options)
                : (way == 1 ? muster_load(world, bytes, count, &options)
                            : muster_load_file(world, "release_interface.sav", &options)));
    OK(muster_checksum(world, &after));
    EXPECT(after == before);
  }
  const char scene[] = "{\"entities\": [{\"components\": {\"Place\": [1, 2]}}]}";
  options = (muster_save_options){MUSTER_INIT(muster_save_options), .is_json = 1, .as_new = 1};
  OK(muster_load(world, scene, strlen(scene), &options));
  EXPECT(muster_load(world, scene, 5, &options) == MUSTER_BAD_DATA);
  OK(muster_release(buffer));
}

static void check_constants(void) {
  const int numbers[] = {MUSTER_OK,
                         MUSTER_DEAD_ENTITY,
                         MUSTER_MISSING_COMPONENT,
                         MUSTER_MISSING_RESOURCE,
                         MUSTER_DURING_ITERATION,
                         MUSTER_DISPOSED,
                         MUSTER_CYCLE,
                         MUSTER_LIMIT,
                         MUSTER_TYPE_CONFLICT,
                         MUSTER_UNDECLARED,
                         MUSTER_BAD_DATA,
                         MUSTER_IO,
                         MUSTER_NOT_COPYABLE,
                         MUSTER_BAD_ARGUMENT,
                         MUSTER_FORBIDDEN,
                         MUSTER_BAD_HANDLE,
                         MUSTER_OUT_OF_MEMORY,
                         MUSTER_EXCEPTION,
                         MUSTER_BOOL,
                         MUSTER_I8,
                         MUSTER_I16,
                         MUSTER_I32,
                         MUSTER_I64,
                         MUSTER_U8,
                         MUSTER_U16,
                         MUSTER_U32,
                         MUSTER_U64,
                         MUSTER_F32,
                         MUSTER_F64,
                         MUSTER_ENTITY,
                         MUSTER_REF,
                         MUSTER_INTERNED,
                         MUSTER_STRING,
                         MUSTER_BOUNDED_STRING,
                         MUSTER_STRUCT,
                         MUSTER_ARRAY,
                         MUSTER_VECTOR,
                         MUSTER_OPTIONAL,
                         MUSTER_OPAQUE,
                         MUSTER_SET,
                         MUSTER_MAP,
                         MUSTER_VARIANT,
                         MUSTER_AUTOMATIC,
                         MUSTER_TABLE,
                         MUSTER_BITMAP,
                         MUSTER_SPARSE,
                         MUSTER_BY_FIELD,
                         MUSTER_TRANSIENT,
                         MUSTER_LINK,
                         MUSTER_MANY,
                         MUSTER_ACYCLIC,
                         MUSTER_SYMMETRIC,
                         MUSTER_DIES_WITH_TARGET,
                         MUSTER_ON_ADD,
                         MUSTER_ON_SET,
                         MUSTER_ON_REMOVE,
                         MUSTER_ON_LINK,
                         MUSTER_ON_UNLINK,
                         MUSTER_READ,
                         MUSTER_WRITE,
                         MUSTER_MAYBE,
                         MUSTER_WITH,
                         MUSTER_WITHOUT,
                         MUSTER_ADDED,
                         MUSTER_CHANGED};
  unsigned hash = 0;
  for (size_t at = 0; at < sizeof numbers / sizeof *numbers; ++at) {
    hash = (hash * 31) + (unsigned)numbers[at];
  }
  EXPECT(hash == 876678336U);
}

int main(void) {
  const muster_world_options options = {MUSTER_INIT(muster_world_options), .capacity = 8,
                                        .threads = 2, .stable_rows = 0};
  muster_cpp_world* no_world = NULL;
  muster_cpp_pipeline* no_pipeline = NULL;
  muster_pipeline* lent = NULL;
  EXPECT(muster_version()[0] == '1' &&
         muster_world_borrow(no_world, &world) == MUSTER_BAD_ARGUMENT);
  OK(muster_world_new(&options, &world));
  EXPECT(muster_pipeline_borrow(world, no_pipeline, &lent) == MUSTER_BAD_ARGUMENT);
  check_constants();
  define_types();
  use_entities();
  use_boxes();
  use_links_and_events();
  use_saves(use_systems());
  OK(muster_release(world));
  return failures;
}
