add_library(diffdvr_library SHARED
  arguments.cpp calls.cpp commands.cpp files.cpp handle.cpp meshes.cpp models.cpp scenes.cpp watching.cpp)
add_library(diffdvr::diffdvr ALIAS diffdvr_library)
target_include_directories(diffdvr_library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(diffdvr_library PRIVATE diffdvr_cli TBB::tbb)
diffdvr_runs_once(commands.cpp files.cpp scenes.cpp)
# SOVERSION rises only if a program that was built against an earlier diffdvr.h would stop working.
set_target_properties(diffdvr_library PROPERTIES
  OUTPUT_NAME diffdvr EXPORT_NAME diffdvr SOVERSION 1 WINDOWS_EXPORT_ALL_SYMBOLS ON
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# It is never unloaded, as its threads would outlive it.
target_link_options(diffdvr_library PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete>"
  "$<$<PLATFORM_ID:Darwin>:LINKER:-exported_symbol,_diffdvr_*>")
get_property(modules GLOBAL PROPERTY DIFFDVR_MODULES)
if(modules)
  add_dependencies(diffdvr_library ${modules})
endif()

add_executable(diffdvr main.c)
target_link_libraries(diffdvr PRIVATE diffdvr_library)
set_property(TARGET diffdvr PROPERTY LINKER_LANGUAGE CXX) # which brings the sanitizers' C++ runtime
