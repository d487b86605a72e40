# One case of misuse.cpp must give exactly one error, and that with the library's own message.
execute_process(
  COMMAND ${COMPILER} -std=c++20 -fsyntax-only -I${SOURCES}/include -D${CASE}
          ${CMAKE_CURRENT_LIST_DIR}/misuse.cpp
  ERROR_VARIABLE log)
string(REPLACE ";" "," log "${log}")
string(REGEX MATCHALL "error: [^\n]*" errors "${log}")
list(LENGTH errors count)
string(FIND "${errors}" "muster: ${MESSAGE}" place)
if(NOT count EQUAL 1 OR place EQUAL -1)
  message(FATAL_ERROR "Expected one error with '${MESSAGE}', got ${count}:\n${log}")
endif()
