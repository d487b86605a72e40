# With hidden visibility, and with its own copy of the libraries if those are static.
add_library(test_plugin SHARED plugin/plugin.cpp)
target_link_libraries(test_plugin PRIVATE muster::snapshot)
target_link_options(test_plugin PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
muster_test(plugin_tests plugin/plugin_test.cpp)
target_link_libraries(plugin_tests PRIVATE test_plugin)
target_compile_definitions(plugin_tests PRIVATE $<$<BOOL:${BUILD_SHARED_LIBS}>:SHARED_MUSTER>)

# These use the host's copy, as a plugin that is unloaded must.
muster_test(reload_tests plugin/reload_test.cpp)
if(BUILD_SHARED_LIBS)
  target_link_libraries(reload_tests PRIVATE muster::snapshot ${CMAKE_DL_LIBS})
else()
  set_target_properties(reload_tests PROPERTIES ENABLE_EXPORTS ON)
  target_link_libraries(reload_tests PRIVATE muster::snapshot ${CMAKE_DL_LIBS})
  target_link_options(reload_tests PRIVATE
    LINKER:--whole-archive,$<TARGET_FILE:muster_snapshot>,$<TARGET_FILE:muster>,--no-whole-archive)
endif()
foreach(build 1 2)
  add_library(reloaded_${build} MODULE plugin/reloaded.cpp)
  target_include_directories(reloaded_${build} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(reloaded_${build} PRIVATE BUILD=${build})
  target_compile_options(reloaded_${build} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  add_dependencies(reload_tests reloaded_${build})
endforeach()
set_target_properties(reloaded_1 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(reload_tests PRIVATE
  FIRST_BUILD="$<TARGET_FILE:reloaded_1>" SECOND_BUILD="$<TARGET_FILE:reloaded_2>")

set_target_properties(test_plugin plugin_tests reloaded_1 reloaded_2 PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
foreach(name plugin_tests reload_tests reloaded_1 reloaded_2)
  muster_unoptimised(${name})
endforeach()
