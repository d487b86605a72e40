file(GLOB core_sources CONFIGURE_DEPENDS
  base/*.cpp schema/*.cpp storage/*.cpp query/*.cpp world/*.cpp systems/*.cpp)
add_library(muster ${core_sources})
add_library(muster::muster ALIAS muster)

find_package(Threads REQUIRED)
target_link_libraries(muster PRIVATE Threads::Threads)
target_compile_features(muster PUBLIC cxx_std_20)
target_include_directories(muster
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(muster PROPERTIES
  POSITION_INDEPENDENT_CODE ON # The static library can go into plugins.
  WINDOWS_EXPORT_ALL_SYMBOLS ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION} # Inline code reads the core's layout, so the two must match.
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# As one translation unit the core builds in a third of the time, and inlines across its layers.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(muster PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
if(BUILD_SHARED_LIBS)
  set_target_properties(muster PROPERTIES CXX_VISIBILITY_PRESET default)
endif()

# At -O2, g++ would leave the loops over mask words scalar, inline nothing that is exported, and
# stop inlining half-way through a unit of this size.
target_compile_options(muster PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fno-semantic-interposition;--param=inline-unit-growth=200>")
