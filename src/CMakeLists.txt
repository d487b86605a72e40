# muster_library(NAME FOLDER...) builds the folders as muster::NAME. PC lists what it links to.
function(muster_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "PC")
  set(target muster_${name})
  if(name STREQUAL "muster")
    set(target muster)
  endif()
  list(TRANSFORM given_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} ${sources})
  add_library(muster::${name} ALIAS ${target})
  set_property(GLOBAL APPEND PROPERTY muster_libraries ${target})

  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    MUSTER_PC "-l${target};${given_PC}"
    POSITION_INDEPENDENT_CODE ON # The static library can go into plugins.
    WINDOWS_EXPORT_ALL_SYMBOLS ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION} # Inline code reads the core's layout, so the two must match.
    INSTALL_RPATH $ORIGIN
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # As one translation unit a library builds in a third of the time, and inlines across its layers.
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
    # A world goes on using a module after the plugin that brought it in was unloaded.
    target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
  endif()
  if(NOT name STREQUAL "muster")
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fexceptions>)
    # Another project builds a module only if it links to it.
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT MUSTER_INSTALL)
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endif()
endfunction()

muster_library(muster base schema storage query edits events resources types jobs observers relations
  world systems)
find_package(Threads REQUIRED)
target_link_libraries(muster PRIVATE Threads::Threads)
target_compile_features(muster PUBLIC cxx_std_20)
target_include_directories(muster PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# At -O2, g++ would leave the loops over mask words scalar, inline nothing that is exported, and
# stop inlining half-way through a unit of this size. And it would copy a Route as one vector from
# two stores, which stalls until every earlier store has reached the cache.
target_compile_options(muster PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fno-tree-slp-vectorize;-fno-semantic-interposition;--param=inline-unit-growth=200>")

# Each module is built if what it needs is there.

include(${PROJECT_SOURCE_DIR}/cmake/zstd.cmake)
find_path(MUSTER_ZSTD_INCLUDE_DIR zstd.h)
find_path(MUSTER_XXHASH_INCLUDE_DIR xxhash.h)
if(TARGET muster::zstd AND MUSTER_ZSTD_INCLUDE_DIR AND MUSTER_XXHASH_INCLUDE_DIR)
  muster_library(snapshot snapshot PC -lmuster -lzstd)
  target_link_libraries(muster_snapshot PUBLIC muster PRIVATE muster::zstd)
  target_include_directories(muster_snapshot SYSTEM PRIVATE
    ${MUSTER_ZSTD_INCLUDE_DIR} ${MUSTER_XXHASH_INCLUDE_DIR})
else()
  message(STATUS "Muster: no muster::snapshot without zstd and xxHash (Debian: libzstd-dev libxxhash-dev)")
endif()

find_package(nlohmann_json 3.9 QUIET)
if(TARGET muster_snapshot AND nlohmann_json_FOUND)
  muster_library(json json PC -lmuster_snapshot -lmuster -lzstd)
  target_link_libraries(muster_json PUBLIC muster_snapshot)
  # Headers alone, so that the installed package does not ask for it.
  target_include_directories(muster_json SYSTEM PRIVATE
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  message(STATUS "Muster: no muster::json without muster::snapshot and nlohmann (Debian: nlohmann-json3-dev)")
endif()

# The inspector calls the game's own ImGui, so it is built against that if there is one.
include(${PROJECT_SOURCE_DIR}/cmake/imgui.cmake)
if(TARGET muster_json AND TARGET muster::imgui)
  muster_library(inspector inspector PC -lmuster_json -lmuster_snapshot -lmuster -lzstd -limgui -lstb)
  target_link_libraries(muster_inspector PUBLIC muster_json muster::imgui)
else()
  message(STATUS "Muster: no muster::inspector without muster::json and Dear ImGui (Debian: libimgui-dev)")
endif()

find_package(OpenCL 1.2 QUIET)
if(OpenCL_FOUND)
  muster_library(gpu gpu PC -lmuster -lOpenCL)
  target_link_libraries(muster_gpu PUBLIC muster PRIVATE OpenCL::OpenCL)
else()
  message(STATUS "Muster: no muster::gpu without OpenCL (Debian: ocl-icd-opencl-dev)")
endif()

if(PROJECT_IS_TOP_LEVEL OR MUSTER_INSTALL)
  find_package(CLI11 QUIET)
  if(TARGET muster_json AND CLI11_FOUND)
    add_executable(muster_cli cli/main.cpp)
    target_include_directories(muster_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(muster_cli PRIVATE muster_json CLI11::CLI11)
    target_compile_definitions(muster_cli PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")
    muster_unoptimised(muster_cli)
    set_target_properties(muster_cli PROPERTIES
      OUTPUT_NAME muster RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
      INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
  else()
    message(STATUS "Muster: no muster command without muster::json and CLI11 (Debian: libcli11-dev)")
  endif()
endif()
