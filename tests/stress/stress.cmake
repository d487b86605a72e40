# Short runs. `./run check stress` makes the long ones, with an optimised soak.
add_executable(soak stress/soak.cpp)
add_executable(soak_optimised EXCLUDE_FROM_ALL stress/soak.cpp)
set_target_properties(soak_optimised PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
foreach(name soak soak_optimised)
  target_link_libraries(${name} PRIVATE muster::json)
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread") # It cannot see how an OpenCL driver synchronises.
    target_link_libraries(${name} PRIVATE muster::gpu)
    target_compile_definitions(${name} PRIVATE SOAK_KERNELS)
  endif()
endforeach()
muster_unoptimised(soak)
add_test(NAME Stress.Soak COMMAND soak 60000)
set_tests_properties(Stress.Soak PROPERTIES LABELS thread_tests COST 50)

add_executable(exhaustion stress/exhaustion.cpp)
target_include_directories(exhaustion PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(exhaustion PRIVATE muster::json muster::net muster::shard Threads::Threads)
muster_unoptimised(exhaustion)
add_test(NAME Stress.Exhaustion COMMAND exhaustion $<IF:$<BOOL:${muster_sanitized}>,397,53>)

# A sanitizer needs more address space than these allow.
if(NOT muster_sanitized)
  muster_test(stress_tests stress/limits_test.cpp stress/kill_test.cpp)
  target_link_libraries(stress_tests PRIVATE muster::json)
  muster_unoptimised(stress_tests)
endif()
