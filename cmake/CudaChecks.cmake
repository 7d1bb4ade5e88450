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
