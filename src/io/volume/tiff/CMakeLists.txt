target_sources(diffdvr_io PRIVATE
  imagej_description.cpp
  ome_description.cpp
  ome_document.cpp
  pixel_format.cpp
  shape_description.cpp
  tiff.cpp
  tiff_description.cpp
  tiff_handle.cpp
  tiff_picture.cpp
  tiff_pixels.cpp
  tiff_stack.cpp
  tiff_writer.cpp)
