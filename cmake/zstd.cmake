# Not every zstd ships a CMake package. The installed muster-config.cmake reads this too.
find_library(MUSTER_ZSTD_LIBRARY NAMES zstd zstd_static)
if(MUSTER_ZSTD_LIBRARY AND NOT TARGET muster::zstd)
  add_library(muster::zstd UNKNOWN IMPORTED)
  set_target_properties(muster::zstd PROPERTIES IMPORTED_LOCATION ${MUSTER_ZSTD_LIBRARY})
endif()
