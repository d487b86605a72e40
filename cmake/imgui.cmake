# muster::imgui stands for the project's own ImGui target, or else the system's library. The
# installed muster-config.cmake reads this too.
if(NOT TARGET muster::imgui)
  foreach(muster_candidate imgui imgui::imgui ${MUSTER_IMGUI_TARGET})
    if(TARGET ${muster_candidate})
      set(muster_imgui ${muster_candidate})
    endif()
  endforeach()
  if(NOT muster_imgui)
    find_path(MUSTER_IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui)
    find_library(MUSTER_IMGUI_LIBRARY imgui)
    find_library(MUSTER_STB_LIBRARY stb) # Debian builds ImGui against it.
    if(MUSTER_IMGUI_INCLUDE_DIR AND MUSTER_IMGUI_LIBRARY)
      set(muster_imgui ${MUSTER_IMGUI_LIBRARY} $<$<BOOL:${MUSTER_STB_LIBRARY}>:${MUSTER_STB_LIBRARY}>)
      set(muster_imgui_includes ${MUSTER_IMGUI_INCLUDE_DIR})
    endif()
  endif()
  if(muster_imgui)
    add_library(muster::imgui INTERFACE IMPORTED GLOBAL)
    set_target_properties(muster::imgui PROPERTIES
      INTERFACE_LINK_LIBRARIES "${muster_imgui}" INTERFACE_INCLUDE_DIRECTORIES "${muster_imgui_includes}")
  endif()
endif()
