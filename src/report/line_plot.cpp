#include "report/line_plot.hpp"

#include <cmath>

#include "report/canvas.hpp"

namespace diffdvr {
namespace {

PlotFrame axes_of(const LinePlot& plot) {
  std::optional<Range> xs, ys, positive_ys;
  bool whole_xs = true;
  for (const PlotSeries& series : plot.series) {
    for (const auto& [x, y] : series.points) {
      if (!std::isfinite(x)) continue;
      include(xs, x);
      whole_xs = whole_xs && x == std::floor(x);
      if (!std::isfinite(y)) continue;
      include(ys, y);
      if (y > 0) include(positive_ys, y);
    }
  }
  const bool logarithmic = plot.log_y && positive_ys && ys->low >= 0;
  // A decade of room keeps zeros apart from the least positive value.
  if (logarithmic && ys->low == 0) positive_ys->low /= 10;
  return {linear_axis(xs.value_or(Range{}), 10, whole_xs),
          logarithmic ? log_axis(*positive_ys, 7) : roomy_axis(ys.value_or(Range{}), 8)};
}

}  // namespace

std::string to_svg(const LinePlot& plot) {
  std::vector<std::string> labels(plot.series.size());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = plot.series[i].label;

  Canvas canvas;
  PlotFrame frame = axes_of(plot);
  frame.left = Canvas::y_axis_width(frame.y);
  frame.top = canvas.legend(labels, frame.left);
  frame.width = plot_width - frame.left - 8 - label_width(frame.x) / 2;
  frame.height = 270;
  canvas.grid(frame);
  canvas.x_axis(frame, plot.x_title);
  canvas.y_axis(frame, plot.y_title);
  for (std::size_t i = 0; i < plot.series.size(); ++i) canvas.curve(frame, plot.series[i].points, i);
  return canvas.svg(frame.bottom() + Canvas::x_axis_height, plot.y_title + " by " + plot.x_title);
}

}  // namespace diffdvr
