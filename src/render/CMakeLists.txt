add_library(diffdvr_render STATIC
  adjoint/adjoint.cpp
  adjoint/forward_mode.cpp
  adjoint/given_gradient.cpp
  block.cpp
  camera_rays.cpp
  device_scene.cpp
  fields/grid.cpp
  fields/network.cpp
  fields/preshade.cpp
  fields/skip_map.cpp
  fields/tape.cpp
  image_stream.cpp
  parameters.cpp
  pixel_rays.cpp
  renderer.cpp
  shading.cpp
  transfer/baked_peaks.cpp
  transfer/gradient.cpp
  transfer/stored_transfer.cpp
  transfer/table.cpp
  view.cpp)
target_link_libraries(diffdvr_render PUBLIC diffdvr_device diffdvr_scene PRIVATE TBB::tbb)
