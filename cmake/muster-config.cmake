include(CMakeFindDependencyMacro)
find_dependency(Threads)
# What the modules link to. One that is missing matters only to a program that uses its module.
include("${CMAKE_CURRENT_LIST_DIR}/zstd.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/imgui.cmake")
find_package(OpenCL QUIET)

include("${CMAKE_CURRENT_LIST_DIR}/muster-targets.cmake")

foreach(muster_module ${muster_FIND_COMPONENTS})
  if(NOT TARGET muster::${muster_module} AND muster_FIND_REQUIRED_${muster_module})
    set(muster_FOUND FALSE)
    set(muster_NOT_FOUND_MESSAGE "This Muster was built without muster::${muster_module}.")
  endif()
endforeach()
