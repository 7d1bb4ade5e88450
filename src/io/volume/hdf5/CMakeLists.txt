target_sources(diffdvr_io PRIVATE conventions.cpp hdf5.cpp)
