add_library(diffdvr_scene STATIC
  axis_finder.cpp
  default_transfer_function.cpp
  histogram.cpp
  frames.cpp
  json_text.cpp
  key_manual.cpp
  key_overrides.cpp
  key_reader.cpp
  key_writer.cpp
  keys.cpp
  nerf.cpp
  original.cpp
  paths.cpp
  placed_volume.cpp
  projection_defaults.cpp
  projections.cpp
  reference_keys.cpp
  resolve.cpp
  scanner.cpp
  scene.cpp
  scene_file.cpp
  scene_keys.cpp
  view_keys.cpp)
target_link_libraries(diffdvr_scene PUBLIC diffdvr_io nlohmann_json::nlohmann_json)
# These run once for a file, and take far longer to optimize than to run.
set_source_files_properties(
  json_text.cpp key_manual.cpp key_overrides.cpp key_reader.cpp key_writer.cpp original.cpp scene_file.cpp scene_keys.cpp
  nerf.cpp reference_keys.cpp view_keys.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O1>")
