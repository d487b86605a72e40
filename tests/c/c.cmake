muster_test(c_tests c/interface_test.cpp)
target_link_libraries(c_tests PRIVATE muster::c muster::snapshot)
muster_unoptimised(c_tests)

file(GLOB programs CONFIGURE_DEPENDS releases/*/*.c)
foreach(program ${programs})
  string(REGEX REPLACE ".*/(.*)/(.*).c" "\\1.\\2" name ${program})
  add_executable(release_${name} ${program})
  target_link_libraries(release_${name} PRIVATE muster::c)
  set_target_properties(release_${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  if(muster_sanitized) # The library needs the sanitizers' code for C++.
    set_target_properties(release_${name} PROPERTIES LINKER_LANGUAGE CXX)
  endif()
  add_test(NAME Release.${name} COMMAND release_${name})
endforeach()
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT muster_sanitized)
  add_test(NAME FromC.OnlyItsOwnNamesAreExported COMMAND ${CMAKE_COMMAND}
    -DLIBRARY=$<TARGET_FILE:muster_c> -DSOURCES=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_LIST_DIR}/exports.cmake)
endif()

if(TARGET docs_fragments)
  target_link_libraries(docs_fragments PRIVATE muster::c)
  add_executable(docs_c ${CMAKE_CURRENT_BINARY_DIR}/docs/c/main.c)
  target_link_libraries(docs_c PRIVATE muster::c)
  set_target_properties(docs_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME Docs.c COMMAND docs_c)
  set_tests_properties(Docs.c PROPERTIES FAIL_REGULAR_EXPRESSION .) # It prints only an error.
endif()
