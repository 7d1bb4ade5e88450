add_library(diffdvr_tomography STATIC
  axis_finder.cpp
  projection_defaults.cpp
  projections.cpp)
target_link_libraries(diffdvr_tomography PUBLIC diffdvr_config)
