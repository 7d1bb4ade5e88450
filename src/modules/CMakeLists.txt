# Each module is a shared library beside the executable, which loads it when first needed (core/module.hpp).
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

option(DIFFDVR_MPI "Build the MPI module if MPI is found" ON)
if(DIFFDVR_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_library(diffdvr_mpi MODULE mpi_module.c)
  target_link_libraries(diffdvr_mpi PRIVATE MPI::MPI_C)
  set_property(GLOBAL APPEND PROPERTY DIFFDVR_MODULES diffdvr_mpi)
else()
  message(NOTICE "MPI: off or not found, so --mpi is left out. The Debian package libopenmpi-dev brings it")
endif()
