include("${CMAKE_CURRENT_LIST_DIR}/muster-targets.cmake")
