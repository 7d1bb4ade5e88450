target_sources(diffdvr_io PRIVATE
  base64.cpp
  byte_source.cpp
  checksum.cpp
  chunks.cpp
  decoder.cpp
  file.cpp
  header_values.cpp)
