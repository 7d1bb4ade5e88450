add_library(diffdvr_workflows STATIC
  bench.cpp
  build_info.cpp
  compare.cpp
  comparing/comparison.cpp
  comparing/image_search.cpp
  compress.cpp
  convert.cpp
  doctor.cpp
  editing/bands.cpp
  editing/description.cpp
  editing/editor.cpp
  editing/file_fence.cpp
  editing/job.cpp
  editing/linked_files.cpp
  editing/scene_changes.cpp
  editing/scene_document.cpp
  editing/viewer.cpp
  editing/viewer_device.cpp
  entropy_sweep.cpp
  fitting/checkpoints.cpp
  fitting/found_meshes.cpp
  fitting/found_volume.cpp
  fitting/matching.cpp
  fitting/optimizing.cpp
  fitting/registration.cpp
  fitting/run_description.cpp
  gradient.cpp
  info.cpp
  init.cpp
  library/array_view.cpp
  library/call_plan.cpp
  library/open_model.cpp
  library/open_rasterizer.cpp
  library/open_scene.cpp
  library/save_scene.cpp
  library/staging.cpp
  library/unpose.cpp
  optimize.cpp
  optimize_bones.cpp
  optimize_camera.cpp
  optimize_meshes.cpp
  optimize_tf.cpp
  optimize_volume.cpp
  output/earlier_runs.cpp
  output/fingerprint.cpp
  output/folder_reservation.cpp
  output/output_folder.cpp
  output/pages.cpp
  reconstruct.cpp
  reconstruction/axis_sweep.cpp
  reconstruction/scan_job.cpp
  reconstruction/scan_outputs.cpp
  reconstruction/slab_files.cpp
  reconstruction/steps.cpp
  render.cpp
  result.cpp
  run/finite_check.cpp
  run/reference_files.cpp
  run/session.cpp
  run/shard.cpp
  run/volume_input.cpp
  series/annotating.cpp
  series/frame_source.cpp
  series/image_writer.cpp
  series/journal.cpp
  series/series.cpp
  series/video_writer.cpp)
target_link_libraries(diffdvr_workflows PUBLIC diffdvr_optimize diffdvr_report diffdvr_tomography PRIVATE TBB::tbb)
# Nothing here is hot, and nlohmann_json takes twice as long to compile at the higher levels.
target_compile_options(diffdvr_workflows PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>")

set(libraries "")
foreach(library CLI11 fmt hwy deflate lz4 nlohmann_json OpenEXR pugixml spdlog TBB)
  list(APPEND libraries "${library} ${${library}_VERSION}")
endforeach()
list(APPEND libraries "zlib ${ZLIB_VERSION_STRING}")
list(JOIN libraries ", " libraries)
if(DIFFDVR_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
endif()
set_property(SOURCE build_info.cpp PROPERTY COMPILE_DEFINITIONS
  DIFFDVR_VERSION="${PROJECT_VERSION}"
  DIFFDVR_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  DIFFDVR_ARCHITECTURES="${architectures}"
  DIFFDVR_LIBRARIES="${libraries}")
