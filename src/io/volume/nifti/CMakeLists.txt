target_sources(diffdvr_io PRIVATE nifti.cpp nifti_geometry.cpp nifti_header.cpp nifti_writer.cpp)
