target_sources(diffdvr_io PRIVATE pages.cpp slices.cpp)
