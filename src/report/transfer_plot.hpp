// A plot of transfer functions over a histogram, as SVG.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace diffdvr {

struct TransferCurve {
  std::string label;
  /// Red, green, blue and absorption, evenly from density 0 (the first) to density 1 (the last).
  std::vector<std::array<double, 4>> samples;
};

struct TransferPlot {
  std::vector<TransferCurve> curves;
  std::vector<double> histogram;  ///< from `histogram`, or empty
  Range range;                    ///< the physical values of densities 0 and 1: `PlacedVolume::range`
};

/// The absorption curves over the histogram, and a colour strip for each.
std::string to_svg(const TransferPlot& plot);

}  // namespace diffdvr
