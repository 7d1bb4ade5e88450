#include "report/transfer_plot.hpp"

#include <algorithm>
#include <cmath>

#include "report/canvas.hpp"
#include "report/colors.hpp"

namespace diffdvr {
namespace {

Axis absorption_axis(const std::vector<TransferCurve>& curves) {
  std::optional<Range> range = Range{0, 0};
  for (const TransferCurve& curve : curves) {
    for (const auto& sample : curve.samples) {
      if (std::isfinite(sample[3])) include(range, sample[3]);
    }
  }
  return roomy_axis(*range, 8);
}

void draw_histogram(Canvas& canvas, const PlotFrame& frame, const std::vector<double>& shares) {
  std::optional<Range> range;
  for (const double share : shares) {
    if (share > 0) include(range, share);
  }
  if (!range) return;
  // The rarest bin stays in sight, unless it is a mere sliver of a voxel.
  const Axis heights{{std::max(range->low / 3, range->high * 1e-6), range->high}, true};
  std::string path = fmt::format("M{:.1f} {:.1f}", frame.left, frame.bottom());
  for (std::size_t bin = 0; bin < shares.size(); ++bin) {
    path += fmt::format("V{:.1f}H{:.1f}", frame.bottom() - frame.height * heights.fraction(shares[bin]),
                        frame.left + frame.width * (bin + 1) / shares.size());
  }
  canvas.add(R"(<path d="{}V{:.1f}Z" opacity="0.14"/>)", path, frame.bottom());
  canvas.upright_text({frame.right() + 16, frame.top + frame.height / 2}, "Shaded: voxels (log scale)");
}

std::vector<PlotPoint> absorptions(const TransferCurve& curve, const Range& range) {
  if (curve.samples.size() == 1) return {{range.low, curve.samples[0][3]}, {range.high, curve.samples[0][3]}};
  std::vector<PlotPoint> points(curve.samples.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = {std::lerp(range.low, range.high, i / (points.size() - 1.0)), curve.samples[i][3]};
  }
  return points;
}

Image color_strip(const TransferCurve& curve) {
  constexpr int width = 1024;
  const std::size_t last = curve.samples.size() - 1;
  return painted(width, 1, [&](int column, int /*row*/) {
    const double place = (column + 0.5) / width * last;
    const auto below = static_cast<std::size_t>(place);
    const auto channel = [&](int i) {
      return std::lerp(curve.samples[below][i], curve.samples[std::min(below + 1, last)][i], place - below);
    };
    return Vec3d{channel(0), channel(1), channel(2)};
  });
}

}  // namespace

std::string to_svg(const TransferPlot& plot) {
  constexpr double strip_height = 20, strip_gap = 6;
  PlotFrame frame{linear_axis(plot.range, 10), absorption_axis(plot.curves)};
  frame.left = Canvas::y_axis_width(frame.y);
  std::vector<std::string> labels;
  for (const TransferCurve& curve : plot.curves) {
    labels.push_back(curve.label);
    frame.left = std::max(frame.left, std::min(text_width(curve.label) + 16, plot_width / 3));
  }

  Canvas canvas;
  frame.top = canvas.legend(labels, frame.left);
  frame.width = plot_width - frame.left - std::max(30.0, label_width(frame.x) / 2);
  frame.height = 270;
  draw_histogram(canvas, frame, plot.histogram);
  canvas.grid(frame);
  canvas.y_axis(frame, "Absorption");

  PlotFrame with_strips = frame;
  with_strips.height += strip_gap;
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    const TransferCurve& curve = plot.curves[i];
    if (curve.samples.empty()) continue;
    canvas.curve(frame, absorptions(curve, frame.x.range), i);
    const double top = with_strips.bottom() + strip_gap;
    canvas.image(color_strip(curve), frame.left, top, frame.width, strip_height);
    canvas.text({frame.left - 8, top + strip_height / 2}, "end", curve.label);
    with_strips.height += strip_gap + strip_height;
  }
  canvas.x_axis(with_strips, plot.range == Range{} ? "Density" : "Value in the volume's file");
  return canvas.svg(with_strips.bottom() + Canvas::x_axis_height, "Absorption and colour by density");
}

}  // namespace diffdvr
