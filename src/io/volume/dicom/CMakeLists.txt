target_sources(diffdvr_io PRIVATE
  dicom.cpp
  dicom_attributes.cpp
  dicom_file.cpp
  dicom_image.cpp
  dicom_segmentation.cpp
  dicom_slices.cpp
  dicom_value_map.cpp
  dicom_values.cpp
  series/dicom_mosaic.cpp
  series/dicom_series.cpp
  series/dicom_spacing.cpp
  series/dicom_stack.cpp
  series/dicom_steps.cpp
  series/dicom_traits.cpp)
