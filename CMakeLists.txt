cmake_minimum_required(VERSION 3.25)
project(diffdvr VERSION 0.1.0 LANGUAGES C CXX)

option(DIFFDVR_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)

# Each folder depends only on those above it.
add_subdirectory(kernels)
add_subdirectory(src/core)
add_subdirectory(src/device)
add_subdirectory(src/io/modules)
add_subdirectory(src/io)
add_subdirectory(src/scene)
add_subdirectory(src/presets)
add_subdirectory(src/config)
add_subdirectory(src/render)
add_subdirectory(src/loss)
add_subdirectory(src/tomography)
add_subdirectory(src/optimize)
add_subdirectory(src/report)
add_subdirectory(src/workflows)
add_subdirectory(src/cli)

include(cmake/Install.cmake)

if(DIFFDVR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
