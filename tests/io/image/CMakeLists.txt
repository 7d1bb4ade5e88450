diffdvr_add_tests(image
  SOURCES image_test.cpp ome_test.cpp slices_test.cpp stack_test.cpp tiff_description_test.cpp tiff_pixels_test.cpp
  LIBRARIES diffdvr_io OpenEXR::OpenEXR PkgConfig::tiff ZLIB::ZLIB)
target_include_directories(image_tests SYSTEM PRIVATE "${DIFFDVR_STB_DIR}")
