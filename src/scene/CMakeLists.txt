add_library(diffdvr_scene STATIC
  camera.cpp
  camera_path.cpp
  deformation.cpp
  label_weights.cpp
  layers.cpp
  mesh/cell_shares.cpp
  mesh/edges.cpp
  mesh/nesting.cpp
  mesh/orientation.cpp
  placed_mesh.cpp
  placed_network.cpp
  placed_volume.cpp
  scene.cpp
  transfer_function.cpp
  values/histogram.cpp
  values/hounsfield.cpp
  values/label_values.cpp
  values/missing_values.cpp
  values/value_sample.cpp
  volume_part.cpp)
target_link_libraries(diffdvr_scene PUBLIC diffdvr_neural PRIVATE TBB::tbb)
