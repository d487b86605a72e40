set(work ${CMAKE_CURRENT_BINARY_DIR}/gdb)
include(${CMAKE_CURRENT_LIST_DIR}/../command.cmake)

expect(0 "" gdb -nx -batch -ex "source ${CMAKE_CURRENT_LIST_DIR}/../../tools/muster-gdb.py" -ex run
  -ex "frame function main" -ex "print hero" -ex "print world" -ex "muster-entity world hero"
  -ex "muster-entity world dead" -ex "echo end" ${PATIENT})
if(output MATCHES "ptrace: ")
  message("This system lets no debugger run a program.")
elseif(NOT output MATCHES "= 1v1\n.*= a world of 1 entities .Aim, Health.\n1v1 is alive\n  Aim = .*target = null .was 0v1.}\n  Health = {points = 42}\n0v1 is not alive\nend")
  message(FATAL_ERROR "${output}")
endif()
