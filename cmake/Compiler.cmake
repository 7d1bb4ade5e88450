# Flags that every target shares.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_program(DIFFDVR_CCACHE ccache)
if(DIFFDVR_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${DIFFDVR_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER "${DIFFDVR_CCACHE}")
endif()

add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
