// A plot of curves, as SVG.
#pragma once

#include <string>
#include <vector>

namespace diffdvr {

struct PlotPoint {
  double x = 0, y = 0;
};

struct PlotSeries {
  std::string label;  ///< empty: not in the legend
  std::vector<PlotPoint> points;
};

struct LinePlot {
  std::string x_title, y_title;
  std::vector<PlotSeries> series;
  /// Zeros then lie on the lower edge. The axis stays linear if a value is negative, or none is positive.
  bool log_y = false;
};

/// A point that is not finite leaves a gap in its line.
std::string to_svg(const LinePlot& plot);

}  // namespace diffdvr
