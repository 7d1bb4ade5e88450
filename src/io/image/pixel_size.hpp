// The size of a pixel, as the resolution in a TIFF, PNG or JPEG file gives it.
#pragma once

#include <cmath>
#include <string_view>

namespace diffdvr {

struct PixelSize {
  double across = 1, down = 1;
  std::string_view unit;  ///< "inch" or "cm"; empty if the file gives only the pixel's shape

  bool operator==(const PixelSize&) const = default;

  /// Programs that know no size write a resolution of 0 or 1, or a screen's 72 or 96 pixels an inch.
  bool is_placeholder() const {
    if (!std::isnormal(across) || !std::isnormal(down)) return true;
    if (across != down) return false;
    const double per_inch = (unit == "inch" ? 1 : unit == "cm" ? 2.54 : 0) / across;
    return across == 1 || std::abs(per_inch - 72) < 0.1 || std::abs(per_inch - 96) < 0.1;
  }
};

}  // namespace diffdvr
