add_library(diffdvr_core STATIC color_maps.cpp geometry.cpp memory.cpp module.cpp number_gap.cpp text.cpp utf8.cpp)
target_include_directories(diffdvr_core PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_include_directories(diffdvr_core SYSTEM PRIVATE "${DIFFDVR_UTFCPP_DIR}")
target_link_libraries(diffdvr_core PUBLIC diffdvr_kernels fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
