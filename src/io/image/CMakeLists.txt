target_sources(diffdvr_io PRIVATE
  exr.cpp
  image_file.cpp
  image_stack.cpp
  jpeg.cpp
  png.cpp
  png_jpeg.cpp
  stb.cpp)
