target_sources(diffdvr_io PRIVATE dicom.cpp dicom_file.cpp dicom_image.cpp dicom_series.cpp)
