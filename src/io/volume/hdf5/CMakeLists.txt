target_sources(diffdvr_io PRIVATE hdf5.cpp)
