diffdvr_add_tests(io
  SOURCES cvol_test.cpp file_test.cpp formats_test.cpp image_test.cpp nifti_test.cpp stack_test.cpp volume_test.cpp
    volume_writer_test.cpp
  LIBRARIES diffdvr_io OpenEXR::OpenEXR PkgConfig::lz4 PkgConfig::tiff ZLIB::ZLIB)
target_include_directories(io_tests SYSTEM PRIVATE "${DIFFDVR_STB_DIR}")
