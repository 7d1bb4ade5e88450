target_sources(diffdvr_itk PRIVATE itk_dicom.cpp)
