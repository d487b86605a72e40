set(work ${CMAKE_CURRENT_BINARY_DIR}/skirmish)
include(${CMAKE_CURRENT_LIST_DIR}/../command.cmake)

expect(0 "tick 20/20 .*\nseek +[0-9.]+\n.*\nchecksum [0-9a-f]+\n$"
  ${SKIRMISH} --units 500 --ticks 020 --seed 3 --headless --png battle.png)
file(READ ${work}/battle.png signature LIMIT 4 HEX)
if(NOT signature STREQUAL 89504e47)
  message(FATAL_ERROR "battle.png is not a PNG")
endif()

string(REGEX MATCH "checksum [0-9a-f]+" checksum "${output}")
expect(0 "${checksum}"
  ${SKIRMISH} --units 500 --ticks 20 --seed 3 --threads 3 --trace trace.json --graph graph.dot)
file(READ ${work}/trace.json trace)
string(JSON stage GET "${trace}" traceEvents 0 cat)
expect(0 "^fight" ${CMAKE_COMMAND} -E echo ${stage})
expect(0 "^digraph.*\"seek\"" ${CMAKE_COMMAND} -E cat graph.dot)

expect("[1-9][0-9]*" "--units.*'-5' is not a whole number" ${SKIRMISH} --units -5)
expect("[1-9][0-9]*" "--ticks.*'1.5' is not a whole number" ${SKIRMISH} --ticks 1.5)
expect(1 "^skirmish: cannot write no/such/folder.png" ${SKIRMISH} --png no/such/folder.png)
