add_library(diffdvr_render STATIC
  adjoint.cpp
  backdrop.cpp
  baked_peaks.cpp
  camera_rays.cpp
  cpu_device.cpp
  device.cpp
  devices.cpp
  forward.cpp
  gradient_check.cpp
  image_difference.cpp
  loaded_scene.cpp
  loss_pass.cpp
  objective.cpp
  preshade.cpp
  references.cpp
  renderer.cpp
  scene_gradient.cpp
  shading.cpp
  short_launches.cpp
  skip_map.cpp
  transfer_gradient.cpp
  transfer_table.cpp
  view.cpp)
target_link_libraries(diffdvr_render PUBLIC diffdvr_scene PRIVATE diffdvr_cpu_kernels TBB::tbb)

if(DIFFDVR_HAS_CUDA)
  target_sources(diffdvr_render PRIVATE cuda_advice.cpp cuda_device.cpp cuda_memory.cpp)
  target_link_libraries(diffdvr_render PRIVATE diffdvr_cuda_kernels)
else()
  target_sources(diffdvr_render PRIVATE cuda_absent.cpp)
endif()
