add_library(diffdvr_optimize STATIC
  loop.cpp
  pose.cpp
  rigid_motion.cpp
  sweep.cpp
  transfer.cpp
  view_batches.cpp
  viewpoint.cpp)
target_link_libraries(diffdvr_optimize PUBLIC diffdvr_render)
