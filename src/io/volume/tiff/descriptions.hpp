// The dialects of a TIFF's description, each with a way to tell it and a reader. `describe_tiff` picks among them.
#pragma once

#include "io/volume/tiff/tiff_description.hpp"

namespace diffdvr {

bool is_imagej_description(std::string_view text);
StackDescription describe_imagej(TiffFile& file);

/// tifffile records the array's shape, as in {"shape": [5, 32, 64, 64], "axes": "TZYX"}. Empty for any other text.
std::vector<std::int64_t> described_shape(std::string_view text);
StackDescription describe_shape(TiffFile& file);

TiffContents describe_ome(TiffFile& file);

}  // namespace diffdvr
