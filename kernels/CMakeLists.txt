# The mathematics is header-only. Sources include it as "kernels/...", and everything else relative to src/.
add_library(diffdvr_kernels INTERFACE)
target_include_directories(diffdvr_kernels INTERFACE "${PROJECT_SOURCE_DIR}")

add_library(diffdvr_cpu_kernels STATIC
  cpu/grid_adjoint.cpp cpu/grid_back_projection.cpp cpu/grid_held.cpp cpu/grid_render.cpp
  cpu/meshes.cpp cpu/neural_encoding.cpp
  cpu/neural_network.cpp cpu/posed.cpp cpu/stack_adjoint.cpp cpu/stack_held.cpp cpu/stack_render.cpp
  cpu/stack_seeded.cpp cpu/tape_tiles.cpp cpu/tomography.cpp)
target_link_libraries(diffdvr_cpu_kernels PUBLIC diffdvr_kernels PRIVATE hwy::hwy)
# SVE's vectors cannot be members of a struct; the other instruction sets left out would only lengthen the build.
target_compile_definitions(diffdvr_cpu_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_SSSE3|HWY_AVX3_DL)")
# The last resort is then Highway's scalar target, not its emulated vectors, which take minutes a file to compile.
target_compile_definitions(diffdvr_cpu_kernels PRIVATE HWY_BROKEN_EMU128=1)
# The kernels are inlined by hand, and -O3 only doubles the time that they take to compile.
target_compile_options(diffdvr_cpu_kernels PRIVATE "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O2>")
# A pixel of any type is made from a flat list of numbers.
target_compile_options(diffdvr_cpu_kernels PRIVATE "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-missing-braces>")

if(DIFFDVR_HAS_CUDA)
  add_library(diffdvr_cuda_kernels STATIC
    cuda/arrays.cu cuda/bricks.cu cuda/grid_back_projection.cu cuda/grid_ray_adjoint.cu cuda/grid_render.cu
    cuda/grid_transfer_adjoint.cu cuda/grid_voxel_adjoint.cu
    cuda/meshes.cu cuda/neural_encoding.cu cuda/neural_inference.cu cuda/neural_network.cu
    cuda/neural_small_network.cu cuda/neural_tasks.cu cuda/pack.cu cuda/pose_tasks.cu cuda/posed_adjoint.cu
    cuda/posed_render.cu cuda/stack_adjoint.cu cuda/stack_render.cu cuda/stack_varied.cu
    cuda/tape_tiles.cu cuda/tomography.cu)
  target_link_libraries(diffdvr_cuda_kernels PUBLIC diffdvr_kernels CUDA::cudart_static)
endif()
