# Turns CUDA on when a toolkit is found, and sets DIFFDVR_HAS_CUDA.
option(DIFFDVR_CUDA "Build the CUDA device if a toolkit is found" ON)

# The architectures that this nvcc compiles the kernels for, oldest first. CMake's own list goes stale with each new
# toolkit.
function(diffdvr_supported_architectures result)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE codes COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" architectures "${codes}")
  list(REMOVE_DUPLICATES architectures)
  list(FILTER architectures EXCLUDE REGEX "^[1-6][0-9]$") # see diffdvr_why_too_old
  list(SORT architectures COMPARE NATURAL)
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# Machine code for the oldest GPU of each major architecture, which its later ones run too, and PTX for future ones.
function(diffdvr_major_architectures result)
  diffdvr_supported_architectures(supported)
  set(architectures "")
  set(last_major 0)
  foreach(architecture IN LISTS supported)
    math(EXPR major "${architecture} / 10")
    if(major GREATER last_major)
      list(APPEND architectures ${architecture}-real)
      set(last_major ${major})
    endif()
  endforeach()
  list(TRANSFORM architectures REPLACE "-real" "" AT -1)
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# The GPUs present that this nvcc knows; without one, PTX that any GPU since Turing runs, and machine code for Hopper.
function(diffdvr_default_architectures result)
  diffdvr_supported_architectures(supported)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE present ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
  string(REPLACE "." "" present "${present}")
  list(REMOVE_DUPLICATES present)
  foreach(architecture IN LISTS present)
    diffdvr_why_too_old(reason ${architecture} "${supported}")
    if(reason)
      message(WARNING "This build will not run on this machine's GPU of architecture ${architecture}: ${reason}")
    endif()
  endforeach()
  set(architectures "")
  foreach(architecture IN LISTS supported)
    if(architecture IN_LIST present)
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
  if(NOT architectures)
    set(architectures 75-virtual 90-real)
  endif()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

set(DIFFDVR_HAS_CUDA OFF)
if(NOT DIFFDVR_CUDA)
  message(NOTICE "CUDA: off (DIFFDVR_CUDA); building for the CPU alone")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "$ENV{CUDACXX}" CACHE FILEPATH "CUDA compiler" FORCE)
endif()
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH
             PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(NOTICE "CUDA: no toolkit found; building for the CPU alone. NVIDIA's package cuda-toolkit or "
                 "conda-forge's cuda-nvcc brings one; put its nvcc on PATH")
  return()
endif()

# Left alone, nvcc would take the first g++ on PATH, whose library may differ from that of the other objects.
if(NOT CMAKE_CUDA_HOST_COMPILER AND DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}" CACHE FILEPATH "Host compiler of nvcc")
elseif(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/CudaChecks.cmake")
diffdvr_check_nvcc(nvcc_version)
separate_arguments(flags NATIVE_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
diffdvr_check_headers(${nvcc_version} "${CMAKE_CUDA_COMPILER}" -x cu -ccbin "${CMAKE_CUDA_HOST_COMPILER}" ${flags})

if(NOT CMAKE_CUDA_ARCHITECTURES AND DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
elseif(NOT "$ENV{CUDAARCHS}" STREQUAL "" AND NOT "$ENV{CUDAARCHS}" STREQUAL "${CMAKE_CUDA_ARCHITECTURES}")
  message(NOTICE "CUDA: CUDAARCHS is ignored, as CMAKE_CUDA_ARCHITECTURES is set or cached; configure with --fresh")
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  diffdvr_default_architectures(CMAKE_CUDA_ARCHITECTURES)
elseif(CMAKE_CUDA_ARCHITECTURES STREQUAL "all-major")
  diffdvr_major_architectures(CMAKE_CUDA_ARCHITECTURES)
else()
  diffdvr_supported_architectures(supported_architectures)
  diffdvr_check_architectures("${supported_architectures}")
endif()

enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2) # which would ignore the standard in silence
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
find_package(CUDAToolkit REQUIRED) # after enable_language, this takes the compiler's own toolkit
if(NOT MSVC) # the C++ compiler reads the headers too, and looks in CPATH first
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE folders)
  diffdvr_check_headers(${nvcc_version} "${CMAKE_CXX_COMPILER}" ${flags} ${folders})
endif()
set(DIFFDVR_HAS_CUDA ON)
message(NOTICE "CUDA: ${CMAKE_CUDA_COMPILER_VERSION} in ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}, "
               "for architectures ${CMAKE_CUDA_ARCHITECTURES}")
