add_executable(diffdvr
  bench.cpp
  build_info.cpp
  checkpoints.cpp
  command_line.cpp
  compare.cpp
  comparison.cpp
  convert.cpp
  doctor.cpp
  earlier_runs.cpp
  entropy_sweep.cpp
  failure.cpp
  fingerprint.cpp
  finite_check.cpp
  folder_reservation.cpp
  frame_source.cpp
  gradient.cpp
  image_search.cpp
  image_writer.cpp
  info.cpp
  init.cpp
  journal.cpp
  log.cpp
  main.cpp
  matching.cpp
  optimize_camera.cpp
  optimize_tf.cpp
  optimize_volume.cpp
  optimizing.cpp
  output_folder.cpp
  pages.cpp
  problem_description.cpp
  render.cpp
  schema.cpp
  series.cpp
  session.cpp
  volume_input.cpp)
target_link_libraries(diffdvr PRIVATE diffdvr_cluster diffdvr_optimize diffdvr_report CLI11::CLI11 spdlog::spdlog TBB::tbb)
get_property(modules GLOBAL PROPERTY DIFFDVR_MODULES)
if(modules)
  add_dependencies(diffdvr ${modules})
endif()
# Nothing here is hot, and CLI11 and nlohmann_json take twice as long to compile at the higher levels.
target_compile_options(diffdvr PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O1>")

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
