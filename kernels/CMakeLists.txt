# The mathematics is header-only. Sources include it as "kernels/...", and everything else relative to src/.
add_library(diffdvr_kernels INTERFACE)
target_include_directories(diffdvr_kernels INTERFACE "${PROJECT_SOURCE_DIR}")
