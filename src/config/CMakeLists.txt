add_library(diffdvr_config STATIC
  downsample.cpp
  first/first_part.cpp
  first/first_scene.cpp
  first/first_scene_text.cpp
  foreign/nerf.cpp
  foreign/original.cpp
  frames.cpp
  keys/annotation_keys.cpp
  keys/deformation_keys.cpp
  keys/mesh_keys.cpp
  keys/reference_keys.cpp
  keys/scene_keys.cpp
  keys/transfer_keys.cpp
  keys/view_keys.cpp
  keys/volume_keys.cpp
  loaded_scene.cpp
  placement.cpp
  preset_lookup.cpp
  scan/first_scan_scene.cpp
  scan/scan_views.cpp
  scan/scanner_files.cpp
  scanner.cpp
  scene_file.cpp
  scene_json.cpp
  sources/deformation_source.cpp
  sources/layer_source.cpp
  sources/mesh_source.cpp
  sources/part_source.cpp
  sources/sources.cpp
  sources/volume_source.cpp)
target_link_libraries(diffdvr_config PUBLIC diffdvr_presets)
diffdvr_runs_once(
  first/first_scene_text.cpp foreign/nerf.cpp foreign/original.cpp keys/deformation_keys.cpp
  keys/annotation_keys.cpp keys/mesh_keys.cpp keys/reference_keys.cpp keys/scene_keys.cpp
  keys/transfer_keys.cpp keys/view_keys.cpp keys/volume_keys.cpp preset_lookup.cpp
  scan/first_scan_scene.cpp scan/scan_views.cpp scene_json.cpp sources/sources.cpp)
