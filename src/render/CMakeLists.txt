add_library(diffdvr_render STATIC
  camera_rays.cpp
  cpu_device.cpp
  device.cpp
  devices.cpp
  loaded_scene.cpp
  preshade.cpp
  renderer.cpp
  skip_map.cpp
  transfer_table.cpp)
target_link_libraries(diffdvr_render PUBLIC diffdvr_scene PRIVATE diffdvr_cpu_kernels TBB::tbb)

if(DIFFDVR_HAS_CUDA)
  target_sources(diffdvr_render PRIVATE cuda_device.cpp cuda_memory.cpp)
  target_link_libraries(diffdvr_render PRIVATE diffdvr_cuda_kernels)
else()
  target_sources(diffdvr_render PRIVATE cuda_absent.cpp)
endif()
