add_library(diffdvr_cluster STATIC
  cancellation.cpp
  interruptible_device.cpp
  launcher.cpp
  shard.cpp
  shared_device.cpp
  signals.cpp
  team.cpp
  threads.cpp)
target_link_libraries(diffdvr_cluster PUBLIC diffdvr_render PRIVATE TBB::tbb)
