add_library(diffdvr_optimize STATIC
  checkpoint.cpp
  densities.cpp
  loop.cpp
  pose.cpp
  resample.cpp
  rigid_motion.cpp
  sweep.cpp
  transfer.cpp
  view_batches.cpp
  viewpoint.cpp
  volume.cpp
  volume_level.cpp)
target_link_libraries(diffdvr_optimize PUBLIC diffdvr_render PRIVATE TBB::tbb)
