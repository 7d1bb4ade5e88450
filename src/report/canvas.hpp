// What all plots are drawn with. Lengths are CSS pixels, from the top left.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/image.hpp"
#include "report/axis.hpp"
#include "report/line_plot.hpp"

namespace diffdvr {

inline constexpr double plot_width = 880;

/// The rectangle that holds the data.
struct PlotFrame {
  Axis x, y;
  double left = 0, top = 0, width = 0, height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  PlotPoint place(const PlotPoint& point) const {
    return {left + width * x.fraction(point.x), bottom() - height * y.fraction(point.y)};
  }
};

/// An estimate, as the reader's machine picks the font.
double text_width(std::string_view text);
double label_width(const Axis& axis);

/// An SVG in the making. Ink is `currentColor`, which follows the reader's light or dark scheme. There are no ids, so
/// any number of plots can share a page.
class Canvas {
 public:
  /// Markup as it is: `escape` any text in it.
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    body_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  /// Centred on `at.y`; `anchor` is "start", "middle" or "end".
  void text(PlotPoint at, std::string_view anchor, std::string_view words, std::string_view attributes = "");
  /// Reads upward, centred on `at`.
  void upright_text(PlotPoint at, std::string_view words);
  void rule(PlotPoint from, PlotPoint to, double opacity);
  /// Stretched over the rectangle, with an outline.
  void image(const Image& picture, double left, double top, double width, double height);

  void grid(const PlotFrame& frame);
  /// Below the frame; it takes `x_axis_height`.
  void x_axis(const PlotFrame& frame, std::string_view title);
  static constexpr double x_axis_height = 50;
  /// Left of the frame, whose `left` should be at least `y_axis_width`.
  void y_axis(const PlotFrame& frame, std::string_view title);
  static double y_axis_width(const Axis& axis) { return label_width(axis) + 40; }

  /// In the colour and dashes of the `index`th series. A point that is not finite leaves a gap.
  void curve(const PlotFrame& frame, const std::vector<PlotPoint>& points, std::size_t index);
  /// A key to the series that have a label, in rows from the top. Returns where it ends.
  double legend(const std::vector<std::string>& labels, double left);

  std::string svg(double height, std::string_view description) const;

 private:
  std::string body_;
};

}  // namespace diffdvr
