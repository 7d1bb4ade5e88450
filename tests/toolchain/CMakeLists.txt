# What goes wrong around the program: in configuring, installing and starting it.
set(cases old_compiler no_downloads no_source_path installed)
if(NOT DIFFDVR_SANITIZE) # whose runtime a plain C program lacks
  list(APPEND cases exports c_example)
endif()
if(DIFFDVR_HAS_CUDA)
  list(APPEND cases old_nvcc rejected_host_compiler mixed_headers old_driver bad_architecture old_gpu)
  diffdvr_add_tests(cuda_advice SOURCES cuda_advice_test.cpp LIBRARIES diffdvr_device CUDA::cudart_static)
endif()
foreach(case IN LISTS cases)
  add_test(NAME Toolchain.${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.sh" ${case} "${PROJECT_BINARY_DIR}")
  set_property(TEST Toolchain.${case} PROPERTY ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND}" "CXX=${CMAKE_CXX_COMPILER}" "CUDACXX=${CMAKE_CUDA_COMPILER}")
  set_property(TEST Toolchain.${case} PROPERTY SKIP_RETURN_CODE 77)
endforeach()
add_test(NAME Toolchain.slurm_scripts COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh")
