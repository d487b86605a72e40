# An outside project. check.cmake builds it in each way that Muster can be had.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES CXX)
include(CTest) # Its BUILD_TESTING must not switch on Muster's tests.

if(WAY STREQUAL installed)
  find_package(muster 1.0 REQUIRED)
elseif(WAY STREQUAL subdirectory)
  add_subdirectory(${FROM} muster)
else()
  include(FetchContent)
  FetchContent_Declare(muster GIT_REPOSITORY file://${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(muster)
endif()
if(TARGET muster_tests OR TARGET example_hello)
  message(FATAL_ERROR "Muster added more than its libraries")
endif()

add_executable(outside outside.cpp)
target_link_libraries(outside PRIVATE muster::muster)
