# Stops at a toolkit that would fail later, with errors far from their cause.

# Stops unless nvcc is new enough, and sets `result` to its version, such as 12.9.
function(diffdvr_check_nvcc result)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" release "${banner}")
  if(NOT release OR CMAKE_MATCH_1 VERSION_LESS 12)
    message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} is not an nvcc of CUDA 12 or later, which C++20 needs. "
                        "Name a newer one in CUDACXX and configure with --fresh, or add -DDIFFDVR_CUDA=OFF.")
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# diffdvr_check_headers(VERSION COMPILER FLAG...) preprocesses the runtime's header as the build will. It stops if that
# fails, or if the header is not of nvcc's VERSION.
function(diffdvr_check_headers version compiler)
  set(probe "${PROJECT_BINARY_DIR}/CMakeFiles/cuda_headers.cpp")
  file(WRITE "${probe}" "#include <cuda_runtime_api.h>\ndiffdvr_found CUDART_VERSION\n")
  execute_process(COMMAND "${compiler}" ${ARGN} -E "${probe}"
                  OUTPUT_VARIABLE text ERROR_VARIABLE errors RESULT_VARIABLE failed)
  if(errors MATCHES "unsupported (GNU|clang|Microsoft Visual Studio) version! *([^!\n]*)")
    message(FATAL_ERROR "nvcc ${version} rejects the host compiler ${CMAKE_CUDA_HOST_COMPILER}: ${CMAKE_MATCH_2}. "
                        "Name one that it takes in CXX and configure with --fresh (g++ 12 suits every CUDA from 12.0 "
                        "to 13), or use environment.yml, or add -DDIFFDVR_CUDA=OFF.")
  endif()
  string(REGEX REPLACE "\n#[^\n]*" "" code "${text}") # without line markers
  if(failed OR NOT code MATCHES "diffdvr_found[ \n]*([0-9]+)([0-9][0-9])[0-9]\n")
    message(FATAL_ERROR "${compiler} cannot read CUDA's headers. Install the whole toolkit, or add -DDIFFDVR_CUDA=OFF. "
                        "It said:\n${errors}")
  endif()
  math(EXPR minor "${CMAKE_MATCH_2}")
  set(found "${CMAKE_MATCH_1}.${minor}")
  if(NOT found VERSION_EQUAL version)
    string(REGEX MATCH "\"([^\"]*)[/\\]cuda_runtime_api\\.h\"" place "${text}")
    message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} is of CUDA ${version}, but ${compiler} finds the headers of CUDA "
                        "${found} in ${CMAKE_MATCH_1}. Take that folder out of CPATH, CXXFLAGS and CUDAFLAGS, or name "
                        "its own nvcc in CUDACXX, and configure with --fresh.")
  endif()
endfunction()

# Sets `result` to why there can be no code for a GPU, with the cure, or to nothing if it is not too old. `supported`
# lists what nvcc compiles for, oldest first. src/device/cuda/cuda_advice.cpp has the same limits.
function(diffdvr_why_too_old result architecture supported)
  list(GET supported 0 oldest)
  set(reason "")
  if(architecture LESS 70) # for __grid_constant__
    set(reason "the kernels need architecture 70 or later, with any toolkit. Without such a GPU, add -DDIFFDVR_CUDA=OFF.")
  elseif(architecture LESS oldest)
    string(CONCAT reason "this nvcc compiles for ${oldest} and later. Name an nvcc of CUDA 12 in CUDACXX and configure "
                         "with --fresh, or use environment.yml, which brings one.")
  endif()
  set(${result} "${reason}" PARENT_SCOPE)
endfunction()

# Stops at an entry of CMAKE_CUDA_ARCHITECTURES that cannot be built. CMake would only call the compiler broken.
function(diffdvr_check_architectures supported)
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "[0-9][., ]+[0-9]")
    message(FATAL_ERROR "Found the CUDA architectures \"${CMAKE_CUDA_ARCHITECTURES}\"; write them as in "
                        "CUDAARCHS=\"86;90\" for 8.6 and 9.0, and configure with --fresh.")
  endif()
  string(REGEX MATCHALL "[0-9]+" wanted "${CMAKE_CUDA_ARCHITECTURES}")
  foreach(architecture IN LISTS wanted)
    diffdvr_why_too_old(reason ${architecture} "${supported}")
    if(NOT reason AND NOT architecture IN_LIST supported)
      list(JOIN supported " " known)
      string(CONCAT reason "this nvcc knows only ${known}. Name one of those in CUDAARCHS, as a GPU runs the code of an "
                           "older one too, or a newer nvcc in CUDACXX, and configure with --fresh.")
    endif()
    if(reason)
      message(FATAL_ERROR "Cannot build for the CUDA architecture ${architecture}: ${reason}")
    endif()
  endforeach()
endfunction()
