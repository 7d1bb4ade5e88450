target_sources(diffdvr_io PRIVATE hidden.cpp vti.cpp vti_data.cpp vti_writer.cpp vtk_legacy.cpp)
