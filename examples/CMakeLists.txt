# Every NAME.cpp here is a program of its own. `./run example NAME` builds the target example_NAME.
if(NOT TARGET muster::json)
  message(FATAL_ERROR "The examples need every module that is named above. "
                      "Install what they lack, or configure with -DBUILD_TESTING=OFF.")
endif()

function(muster_example name)
  add_executable(example_${name} ${ARGN})
  target_link_libraries(example_${name} PRIVATE muster::json)
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

file(GLOB small_examples CONFIGURE_DEPENDS *.cpp)
if(NOT UNIX)
  list(FILTER small_examples EXCLUDE REGEX shared_memory)
endif()
foreach(source ${small_examples})
  get_filename_component(name ${source} NAME_WE)
  muster_example(${name} ${source})
  add_test(NAME Example.${name} COMMAND example_${name})
endforeach()

add_subdirectory(skirmish)
add_subdirectory(particles)
