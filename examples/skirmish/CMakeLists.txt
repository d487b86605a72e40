find_package(CLI11 QUIET)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
if(NOT CLI11_FOUND OR NOT STB_INCLUDE_DIR OR NOT TARGET muster::json)
  message(FATAL_ERROR "Skirmish needs muster::json, CLI11 and stb (Debian: libcli11-dev libstb-dev). "
                      "Install them, or configure with -DMUSTER_EXAMPLES=OFF.")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS armies.json)
file(READ armies.json armies)
file(CONFIGURE OUTPUT armies.json.inc CONTENT "R\"json(@armies@)json\"\n" @ONLY)

add_library(skirmish_battle STATIC armies.cpp battle.cpp combat.cpp grid.cpp movement.cpp picture.cpp)
target_include_directories(skirmish_battle PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/.. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(skirmish_battle SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(skirmish_battle PUBLIC muster::json)
set_target_properties(skirmish_battle PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Fused multiply-add would make the checksum depend on the processor.
target_compile_options(skirmish_battle PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)

muster_example(skirmish main.cpp)
target_link_libraries(example_skirmish PRIVATE skirmish_battle CLI11::CLI11)
muster_unoptimised(example_skirmish)

find_package(SDL2 2.0.18 QUIET)
if(TARGET SDL2::SDL2 AND TARGET muster::inspector)
  add_library(skirmish_window STATIC display.cpp window.cpp)
  set_target_properties(skirmish_window PROPERTIES UNITY_BUILD ON)
  target_compile_definitions(skirmish_window PUBLIC SKIRMISH_WINDOW SDL_MAIN_HANDLED SDL_DISABLE_IMMINTRIN_H)
  target_link_libraries(skirmish_window PUBLIC skirmish_battle muster::inspector SDL2::SDL2)
  target_link_libraries(example_skirmish PRIVATE skirmish_window)
else()
  message(STATUS "Skirmish has no window without SDL2 and muster::inspector (Debian: libsdl2-dev)")
endif()
