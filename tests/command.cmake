# For scripts that test a program. Each script has a folder of its own, ${work}.
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

# expect(STATUS PATTERN COMMAND...) leaves both streams in ${output}.
function(expect status pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work}
    RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT result MATCHES "^(${status})$" OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nended with ${result}; expected ${status} and '${pattern}':\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()
