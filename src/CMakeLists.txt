# How a program or library names its own folder in a search path.
set(own_folder $ORIGIN)
if(APPLE)
  set(own_folder @loader_path)
endif()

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
    INSTALL_RPATH ${own_folder}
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

muster_library(muster base schema storage query joins edits events resources types jobs observers relations
  world systems index)
find_package(Threads REQUIRED)
target_link_libraries(muster PRIVATE Threads::Threads)
target_compile_features(muster PUBLIC cxx_std_20)
target_include_directories(muster PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A fused multiply-add would make what a Spatial finds depend on the processor.
target_compile_options(muster PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
# At -O2, g++ would leave the loops over mask words scalar, inline nothing that is exported, and
# stop inlining half-way through a unit of this size. And it would copy a Route as one vector from
# two stores, which stalls until every earlier store has reached the cache.
target_compile_options(muster PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fno-tree-slp-vectorize;-fno-semantic-interposition;--param=inline-unit-growth=200>")
if(muster_sanitized) # Its vector code reads and writes whole blocks, and exists only if it is optimised.
  set_source_files_properties(index/point_search.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU) # See MUSTER_TARGETS_AVX2 in compiler.hpp.
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-Wa,-muse-unaligned-vector-move MUSTER_HAS_UNALIGNED_MOVES)
  if(MUSTER_HAS_UNALIGNED_MOVES)
    target_compile_options(muster PUBLIC -Wa,-muse-unaligned-vector-move)
    target_compile_definitions(muster PUBLIC MUSTER_UNALIGNED_MOVES)
  endif()
endif()

# Each module that is wanted is built if what it needs is there.

set(wanted ${MUSTER_MODULES})
set(all_modules snapshot json net enet shard inspector gpu remote c cli)
if(MUSTER_MODULES STREQUAL "found")
  set(wanted ${all_modules})
elseif(NOT MUSTER_MODULES)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/dependencies.cmake)

find_path(MUSTER_ZSTD_INCLUDE_DIR zstd.h)
find_path(MUSTER_XXHASH_INCLUDE_DIR xxhash.h)
set(xxhash_version 0)
if(MUSTER_XXHASH_INCLUDE_DIR)
  file(STRINGS ${MUSTER_XXHASH_INCLUDE_DIR}/xxhash.h xxhash_version REGEX "^#define XXH_VERSION_M(AJ|IN)OR ")
  string(REGEX MATCHALL "[0-9]+" xxhash_version "${xxhash_version}")
  list(JOIN xxhash_version . xxhash_version)
endif()
if(snapshot IN_LIST wanted AND TARGET muster::zstd AND MUSTER_ZSTD_INCLUDE_DIR AND xxhash_version VERSION_GREATER_EQUAL 0.8)
  muster_library(snapshot snapshot PC -lmuster -lzstd)
  target_link_libraries(muster_snapshot PUBLIC muster PRIVATE muster::zstd)
  target_include_directories(muster_snapshot SYSTEM PRIVATE
    ${MUSTER_ZSTD_INCLUDE_DIR} ${MUSTER_XXHASH_INCLUDE_DIR})
  if(WIN32) # The macros of windows.h stay out of the other files.
    set_source_files_properties(snapshot/file_system_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
elseif(snapshot IN_LIST wanted)
  message(STATUS "Muster: no muster::snapshot without zstd and xxHash 0.8 or later (Debian: libzstd-dev libxxhash-dev)")
endif()

if(net IN_LIST wanted AND TARGET muster_snapshot)
  muster_library(net net PC -lmuster_snapshot -lmuster -lzstd)
  target_link_libraries(muster_net PUBLIC muster_snapshot)
  # What a client sees must not depend on the server's processor.
  target_compile_options(muster_net PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
endif()

find_path(MUSTER_ENET_INCLUDE_DIR enet/enet.h)
if(enet IN_LIST wanted AND TARGET muster_net AND TARGET muster::libenet AND MUSTER_ENET_INCLUDE_DIR)
  muster_library(enet enet PC -lmuster_net -lmuster_snapshot -lmuster -lzstd -lenet)
  target_link_libraries(muster_enet PUBLIC muster_net PRIVATE muster::libenet)
  target_include_directories(muster_enet SYSTEM PRIVATE ${MUSTER_ENET_INCLUDE_DIR})
elseif(enet IN_LIST wanted)
  message(STATUS "Muster: no muster::enet without muster::snapshot and ENet (Debian: libenet-dev)")
endif()

set(MPI_CXX_SKIP_MPICXX ON) # Muster calls the C interface.
if(shard IN_LIST wanted)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
endif()
if(shard IN_LIST wanted AND TARGET muster_snapshot AND MPI_CXX_FOUND)
  muster_library(shard shard PC -lmuster_snapshot -lmuster -lzstd)
  target_link_libraries(muster_shard PUBLIC muster_snapshot MPI::MPI_CXX)
elseif(shard IN_LIST wanted)
  message(STATUS "Muster: no muster::shard without muster::snapshot and MPI 3 (Debian: libopenmpi-dev)")
endif()

# Two versions of nlohmann's inline code in one program can clash, so the project's own comes first.
set(own_nlohmann nlohmann_json::nlohmann_json nlohmann_json)
muster_stand_for(muster::nlohmann ${own_nlohmann})
if(NOT TARGET muster::nlohmann)
  find_package(nlohmann_json 3.9 QUIET)
  muster_stand_for(muster::nlohmann nlohmann_json::nlohmann_json)
  muster_stand_for_later(muster::nlohmann ${own_nlohmann})
endif()
find_path(MUSTER_UTFCPP_INCLUDE_DIR utf8/checked.h PATH_SUFFIXES utf8cpp)
find_path(MUSTER_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h)
if(json IN_LIST wanted AND TARGET muster_snapshot AND TARGET muster::nlohmann
   AND MUSTER_UTFCPP_INCLUDE_DIR AND MUSTER_FAST_FLOAT_INCLUDE_DIR)
  muster_library(json json PC -lmuster_snapshot -lmuster -lzstd)
  target_link_libraries(muster_json PUBLIC muster_snapshot)
  # Headers alone, so that the installed package does not ask for them.
  target_include_directories(muster_json SYSTEM PRIVATE
    $<TARGET_PROPERTY:muster::nlohmann,INTERFACE_INCLUDE_DIRECTORIES>
    ${MUSTER_UTFCPP_INCLUDE_DIR} ${MUSTER_FAST_FLOAT_INCLUDE_DIR})
elseif(json IN_LIST wanted)
  message(STATUS "Muster: no muster::json without muster::snapshot, nlohmann 3.9 or later, utfcpp and fast_float "
                 "(Debian: nlohmann-json3-dev libutfcpp-dev libfast-float-dev)")
endif()

# What the inspector and the explorer have in common. It has no header of its own to include.
if((inspector IN_LIST wanted OR remote IN_LIST wanted) AND TARGET muster_json)
  muster_library(browse browse PC -lmuster_json -lmuster_snapshot -lmuster -lzstd)
  target_link_libraries(muster_browse PUBLIC muster_json)
endif()

if(inspector IN_LIST wanted AND TARGET muster_json AND TARGET muster::imgui)
  muster_library(inspector inspector PC -lmuster_browse -lmuster_json -lmuster_snapshot -lmuster -lzstd -limgui -lstb)
  target_link_libraries(muster_inspector PUBLIC muster_json muster::imgui PRIVATE muster_browse)
  # With another ImGui than the system's, a game may not link, or may get both. So its compiler
  # compares the versions.
  get_target_property(imgui_folder muster::imgui INTERFACE_INCLUDE_DIRECTORIES)
  if(imgui_folder AND EXISTS "${imgui_folder}/imgui.h")
    file(STRINGS ${imgui_folder}/imgui.h imgui_version REGEX "^#define IMGUI_VERSION ")
    string(REGEX MATCH "\"[^\"]*\"" imgui_version "${imgui_version}")
    set(check ${CMAKE_CURRENT_BINARY_DIR}/imgui_check.cpp)
    set(muster_imgui_check ${check} PARENT_SCOPE)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/imgui_check.cpp.in ${check} @ONLY)
    if(NOT PROJECT_IS_TOP_LEVEL)
      set(no_own "$<NOT:$<BOOL:$<TARGET_PROPERTY:muster::imgui,MUSTER_STANDS_FOR>>>")
      target_sources(muster_inspector INTERFACE "$<BUILD_INTERFACE:$<${no_own}:${check}>>")
    endif()
  endif()
elseif(inspector IN_LIST wanted)
  message(STATUS "Muster: no muster::inspector without muster::json and Dear ImGui (Debian: libimgui-dev)")
endif()

find_package(OpenCL 1.2 QUIET)
if(gpu IN_LIST wanted AND OpenCL_FOUND)
  muster_library(gpu gpu PC -lmuster -lOpenCL)
  target_link_libraries(muster_gpu PUBLIC muster PRIVATE OpenCL::OpenCL)
elseif(gpu IN_LIST wanted)
  message(STATUS "Muster: no muster::gpu without OpenCL (Debian: ocl-icd-opencl-dev)")
endif()

include(remote/remote.cmake)

include(c/c.cmake)
include(python/python.cmake)
include(cli/cli.cmake)

if(NOT MUSTER_MODULES STREQUAL "found")
  foreach(name ${wanted})
    if(NOT name IN_LIST all_modules)
      list(JOIN all_modules ", " names)
      message(FATAL_ERROR "MUSTER_MODULES: there is no module '${name}'. There are ${names}.")
    elseif(NOT TARGET muster_${name})
      message(FATAL_ERROR "MUSTER_MODULES: ${name} lacks a library, or a module that is not listed. "
                          "docs/building.md says what it needs.")
    endif()
  endforeach()
endif()
