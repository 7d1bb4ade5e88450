add_library(diffdvr_scene STATIC
  axis_finder.cpp
  color_spaces.cpp
  default_transfer_function.cpp
  downsample.cpp
  first_camera.cpp
  first_scene.cpp
  frames.cpp
  histogram.cpp
  hounsfield.cpp
  json_text.cpp
  key_manual.cpp
  key_overrides.cpp
  key_reader.cpp
  key_writer.cpp
  keys.cpp
  labels.cpp
  looks.cpp
  missing_values.cpp
  nerf.cpp
  original.cpp
  paths.cpp
  placed_volume.cpp
  preset_formats.cpp
  preset_xml.cpp
  presets.cpp
  projection_defaults.cpp
  projections.cpp
  reference_keys.cpp
  resolve.cpp
  scanner.cpp
  scene.cpp
  scene_file.cpp
  scene_keys.cpp
  transfer_function.cpp
  transfer_keys.cpp
  value_profile.cpp
  value_sample.cpp
  view_keys.cpp
  volume_keys.cpp
  vtk_preset.cpp)
target_link_libraries(diffdvr_scene PUBLIC diffdvr_io nlohmann_json::nlohmann_json PRIVATE pugixml::pugixml)
# These run once for a file, and take far longer to optimize than to run.
set_source_files_properties(
  json_text.cpp key_manual.cpp key_overrides.cpp key_reader.cpp key_writer.cpp original.cpp scene_file.cpp scene_keys.cpp
  first_scene.cpp nerf.cpp preset_formats.cpp preset_xml.cpp presets.cpp reference_keys.cpp transfer_keys.cpp view_keys.cpp
  volume_keys.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O1>")
