target_sources(diffdvr_io PRIVATE npy.cpp npy_header.cpp)
