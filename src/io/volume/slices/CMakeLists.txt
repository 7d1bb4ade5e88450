target_sources(diffdvr_io PRIVATE pages.cpp slice_names.cpp slices.cpp)
