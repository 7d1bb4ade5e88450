add_library(diffdvr_io STATIC
  arrays.cpp
  base64.cpp
  byte_source.cpp
  checksum.cpp
  chunks.cpp
  cvol.cpp
  cvol_writer.cpp
  dat.cpp
  decoder.cpp
  dicom.cpp
  dicom_file.cpp
  dicom_image.cpp
  dicom_series.cpp
  encoding.cpp
  exr.cpp
  file.cpp
  hdf5.cpp
  header_values.cpp
  image_file.cpp
  image_stack.cpp
  mitsuba.cpp
  mrc.cpp
  nifti.cpp
  nifti_geometry.cpp
  nifti_header.cpp
  nifti_writer.cpp
  npy.cpp
  npy_header.cpp
  nrrd_metaimage.cpp
  nrrd_writer.cpp
  pages.cpp
  png_jpeg.cpp
  raw.cpp
  reading.cpp
  records.cpp
  slices.cpp
  stb.cpp
  stored_voxels.cpp
  synthetic.cpp
  tiff.cpp
  tiff_description.cpp
  tiff_stack.cpp
  tiff_writer.cpp
  volume.cpp
  volume_file.cpp
  volume_geometry.cpp
  volume_sources.cpp
  volume_writer.cpp
  voxels.cpp
  vti.cpp
  vti_data.cpp
  vti_writer.cpp
  vtk_legacy.cpp)
target_link_libraries(diffdvr_io
  PUBLIC diffdvr_core
  PRIVATE BZip2::BZip2 OpenEXR::OpenEXR OpenSSL::Crypto PkgConfig::deflate PkgConfig::lz4 PkgConfig::tiff
          pugixml::pugixml TBB::tbb ZLIB::ZLIB)
target_include_directories(diffdvr_io SYSTEM PRIVATE "${DIFFDVR_STB_DIR}")
# Lets g++ vectorize loops that compare floats or take roots. Neither flag changes a result.
target_compile_options(diffdvr_io PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-trapping-math;-fno-math-errno>")
