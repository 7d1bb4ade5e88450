target_sources(diffdvr_io PRIVATE cvol.cpp cvol_writer.cpp)
