add_library(muster
  base/arena.cpp
  base/fail.cpp
  base/thread_pool.cpp
  base/type_map.cpp
  storage/archetype.cpp
  storage/chunk.cpp
  storage/column.cpp
  storage/compaction.cpp
  storage/directory.cpp
  storage/entity_index.cpp
  storage/pool.cpp
  storage/row_move.cpp
  storage/rows.cpp
  storage/store.cpp
  query/cursor.cpp
  query/match.cpp
  query/plans.cpp
  query/slice.cpp
  world/apply.cpp
  world/batch.cpp
  world/command_queue.cpp
  world/core.cpp
  world/edits.cpp
  world/entitlements.cpp
  world/event_store.cpp
  world/events.cpp
  world/hooks.cpp
  world/lane.cpp
  world/parallel_loop.cpp
  world/query_support.cpp
  world/records.cpp
  world/resource_store.cpp
  world/timing.cpp
  world/upkeep.cpp
  world/withdrawals.cpp
  world/world.cpp
  world/world_refs.cpp
  systems/pipeline.cpp
  systems/pipeline_state.cpp
  systems/reports.cpp
  systems/roster.cpp
  systems/schedule.cpp
  systems/sorting.cpp
  systems/stage.cpp
  systems/system.cpp
  systems/system_context.cpp
  systems/task_memory.cpp
  systems/task_runner.cpp
  systems/tasks.cpp
)
add_library(muster::muster ALIAS muster)

find_package(Threads REQUIRED)
target_link_libraries(muster PRIVATE Threads::Threads)
target_compile_features(muster PUBLIC cxx_std_20)
target_include_directories(muster
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(muster PROPERTIES
  POSITION_INDEPENDENT_CODE ON # The static library can go into plugins.
  WINDOWS_EXPORT_ALL_SYMBOLS ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION} # Inline code reads the core's layout, so the two must match.
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# As one translation unit the core builds in a third of the time, and inlines across its layers.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(muster PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
if(BUILD_SHARED_LIBS)
  set_target_properties(muster PROPERTIES CXX_VISIBILITY_PRESET default)
endif()

# At -O2, g++ would leave the loops over mask words scalar, and inline nothing that is exported.
target_compile_options(muster PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fno-semantic-interposition>")
