# Makes a source file of the font that Dependencies.cmake found, so that the library needs none where it runs.
diffdvr_embed("${DIFFDVR_FONT}" font_bytes)
set(DIFFDVR_FONT_SOURCE "${PROJECT_BINARY_DIR}/font_file.cpp")
file(CONFIGURE OUTPUT "${DIFFDVR_FONT_SOURCE}" @ONLY CONTENT [[
#include "report/annotations/font_file.hpp"

std::span<const unsigned char> diffdvr::font_file() {
  static const unsigned char bytes[] = {@font_bytes@};
  return bytes;
}
]])
unset(font_bytes)

# Not every package has the licence as a file, but the font holds its whole text.
file(STRINGS "${DIFFDVR_FONT}" font_licence NEWLINE_CONSUME REGEX "Permission is hereby granted" LIMIT_COUNT 1)
if(NOT font_licence)
  message(FATAL_ERROR "${DIFFDVR_FONT} does not hold DejaVu's licence; name DejaVuSans.ttf in DIFFDVR_FONT.")
endif()
set(DIFFDVR_FONT_LICENCE "${PROJECT_BINARY_DIR}/LICENSE.DejaVu")
file(WRITE "${DIFFDVR_FONT_LICENCE}" ${font_licence})
