target_sources(diffdvr_io PRIVATE tiff.cpp tiff_description.cpp tiff_stack.cpp tiff_writer.cpp)
