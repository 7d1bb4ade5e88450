add_library(diffdvr_device STATIC
  cancellation.cpp
  capped_device.cpp
  cpu_bricks.cpp
  cpu_device.cpp
  cpu_meshes.cpp
  cpu_model.cpp
  cpu_pose.cpp
  cpu_scan.cpp
  devices.cpp
  interruptible_device.cpp
  mpi/communicator.cpp
  mpi/launcher.cpp
  mpi/rank_link.cpp
  mpi/shared_device.cpp
  mpi/split.cpp
  short_launches.cpp
  threads.cpp)
target_link_libraries(diffdvr_device PUBLIC diffdvr_core PRIVATE diffdvr_cpu_kernels TBB::tbb)

if(DIFFDVR_HAS_CUDA)
  target_sources(diffdvr_device PRIVATE cuda/cuda_advice.cpp cuda/cuda_device.cpp cuda/cuda_memory.cpp cuda/cuda_model.cpp
    cuda/nccl.cpp)
  target_link_libraries(diffdvr_device PRIVATE diffdvr_cuda_kernels)
else()
  target_sources(diffdvr_device PRIVATE cuda/cuda_absent.cpp)
endif()

option(DIFFDVR_MPI "Build the MPI module if MPI is found" ON)
if(DIFFDVR_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_library(diffdvr_mpi MODULE mpi/mpi_module.c)
  target_link_libraries(diffdvr_mpi PRIVATE MPI::MPI_C)
  set_property(GLOBAL APPEND PROPERTY DIFFDVR_MODULES diffdvr_mpi)
else()
  message(NOTICE "MPI: off or not found, so --mpi is left out. The Debian package libopenmpi-dev brings it")
endif()
