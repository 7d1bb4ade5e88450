#include "report/sphere_map.hpp"

#include <algorithm>
#include <cmath>

#include "report/canvas.hpp"
#include "report/colors.hpp"
#include "report/sphere_field.hpp"

namespace diffdvr {
namespace {

bool is_direction(double yaw, double pitch) { return std::isfinite(yaw) && std::isfinite(pitch); }

PlotPoint place_of(const PlotFrame& frame, const SpherePoint& point) { return frame.place({point.yaw, point.pitch}); }

Axis degree_axis(int low, int high, int step) {
  Axis axis{{static_cast<double>(low), static_cast<double>(high)}};
  for (int angle = low; angle <= high; angle += step) {
    axis.ticks.push_back({static_cast<double>(angle), fmt::format("{}°", angle)});
  }
  return axis;
}

void draw_color_bar(Canvas& canvas, const PlotFrame& frame, const Axis& values, std::string_view title) {
  constexpr int steps = 256;
  constexpr double width = 14;
  const double left = frame.right() + 18;
  const Image bar = painted(1, steps, [](int /*column*/, int row) { return value_color(1 - row / (steps - 1.0)); });
  canvas.image(bar, left, frame.top, width, frame.height);
  for (const AxisTick& tick : values.ticks) {
    const double y = frame.bottom() - frame.height * values.fraction(tick.value);
    canvas.rule({left + width, y}, {left + width + 4, y}, 0.5);
    canvas.text({left + width + 7, y}, "start", tick.label, R"(opacity="0.75")");
  }
  canvas.upright_text({std::min(left + width + label_width(values) + 24, plot_width - 9), frame.top + frame.height / 2},
                      title);
}

void draw_values(Canvas& canvas, const PlotFrame& frame, const SphereMap& map) {
  std::vector<SphereSample> samples;
  std::optional<Range> range;
  for (const auto& [yaw, pitch, value] : map.samples) {
    if (!is_direction(yaw, pitch) || !std::isfinite(value)) continue;
    const SpherePoint point = normalized({yaw, pitch});
    samples.push_back({point.yaw, point.pitch, value});
    include(range, value);
  }
  if (!range) {
    canvas.grid(frame);
    return;
  }
  const Axis values = linear_axis(*range, 8);
  for (SphereSample& sample : samples) sample.value = values.fraction(sample.value);
  const SphereField field = fit_field(samples);
  const auto color = [&](int column, int row) {
    return value_color(field.values[row * SphereField::columns + column]);
  };
  canvas.image(painted(SphereField::columns, SphereField::rows, color), frame.left, frame.top, frame.width,
               frame.height);
  draw_color_bar(canvas, frame, values, map.value_title);
  // With few samples, much of the map is a guess: show where it is not.
  constexpr std::size_t max_dots = 128;
  if (samples.size() > max_dots) return;
  for (const SphereSample& sample : samples) {
    const PlotPoint at = place_of(frame, {sample.yaw, sample.pitch});
    canvas.add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="1.5" fill="{}" opacity="0.55"/>)", at.x, at.y,
               sample.value < 0.5 ? "#fff" : "#111");
  }
}

/// Each step goes the short way round in yaw, and so may leave at one side and come back at the other.
std::string wrapped_path(const PlotFrame& frame, const std::vector<SpherePoint>& points) {
  std::string path;
  const auto go = [&](char command, const SpherePoint& point) {
    const PlotPoint place = place_of(frame, point);
    path += fmt::format("{}{:.1f} {:.1f}", command, place.x, place.y);
  };
  go('M', points.front());
  for (std::size_t i = 1; i < points.size(); ++i) {
    const SpherePoint &from = points[i - 1], &to = points[i];
    if (std::abs(to.yaw - from.yaw) > 180) {
      const double edge = from.yaw > to.yaw ? 360 : 0;
      const double pitch = std::lerp(from.pitch, to.pitch, (edge - from.yaw) / std::remainder(to.yaw - from.yaw, 360));
      go('L', {edge, pitch});
      go('M', {360 - edge, pitch});
    }
    go('L', to);
  }
  return path;
}

// Marks are white and black together, to show on any colour.
void draw_start(Canvas& canvas, const PlotPoint& at) {
  canvas.add(R"(<circle class="start" cx="{:.1f}" cy="{:.1f}" r="3.5" fill="#111" stroke="#fff" stroke-width="1.5"/>)",
             at.x, at.y);
}

void draw_end(Canvas& canvas, const PlotPoint& at) {
  canvas.add(R"(<path class="end" d="M{:.1f} {:.1f}m0-6 6 6-6 6-6-6z" fill="#fff" stroke="#111"/>)", at.x, at.y);
}

void draw_path(Canvas& canvas, const PlotFrame& frame, std::vector<SpherePoint> points) {
  std::erase_if(points, [](const SpherePoint& point) { return !is_direction(point.yaw, point.pitch); });
  if (points.empty()) return;
  std::ranges::transform(points, points.begin(), normalized);
  canvas.add(R"(<g fill="none" stroke-linejoin="round"><path d="{0}" stroke="#111" stroke-width="3.5" opacity="0.55"/>)"
             R"(<path d="{0}" stroke="#fff" stroke-width="1.6"/></g>)",
             wrapped_path(frame, points));
  draw_start(canvas, place_of(frame, points.front()));
  draw_end(canvas, place_of(frame, points.back()));
}

void draw_path_key(Canvas& canvas, const PlotFrame& frame) {
  const double y = frame.top - 18;
  draw_start(canvas, {frame.left + 6, y});
  canvas.text({frame.left + 17, y}, "start", "start of a path");
  draw_end(canvas, {frame.left + 136, y});
  canvas.text({frame.left + 148, y}, "start", "its end");
}

void draw_markers(Canvas& canvas, const PlotFrame& frame, const std::vector<SphereMarker>& markers) {
  constexpr double height = 20, clearance = 14;
  struct Tag {
    double left, width, y;
  };
  std::vector<Tag> tags;
  for (const auto& [label, yaw, pitch] : markers) {
    if (!is_direction(yaw, pitch)) continue;
    const PlotPoint at = place_of(frame, normalized({yaw, pitch}));
    canvas.add(R"(<g fill="none"><circle class="marker" {0} stroke="#111" stroke-width="4.5"/>)"
               R"(<circle {0} stroke="#fff" stroke-width="2"/></g>)",
               fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="9")", at.x, at.y));
    if (label.empty()) continue;

    const double width = text_width(label) + 10;
    Tag tag{at.x + clearance + width < frame.right() ? at.x + clearance : std::max(0.0, at.x - clearance - width),
            width, std::clamp(at.y, frame.top + height / 2, frame.bottom() - height / 2)};
    const auto in_the_way = [&](const Tag& other) {
      return std::abs(other.y - tag.y) < height && other.left < tag.left + width && tag.left < other.left + other.width;
    };
    while (std::ranges::any_of(tags, in_the_way))
      tag.y += at.y < frame.top + frame.height / 2 ? height + 1 : -height - 1;
    tags.push_back(tag);
    canvas.add(R"(<rect x="{:.1f}" y="{:.1f}" width="{}" height="{}" rx="4" fill="#111" opacity="0.8"/>)", tag.left,
               tag.y - height / 2, width, height);
    canvas.text({tag.left + width / 2, tag.y}, "middle", label, R"(fill="#fff")");
  }
}

}  // namespace

std::string to_svg(const SphereMap& map) {
  const PlotFrame frame{
      degree_axis(0, 360, 45), degree_axis(-90, 90, 30), 78, map.paths.empty() ? 14.0 : 34.0, 684, 342};
  Canvas canvas;
  draw_values(canvas, frame, map);
  canvas.x_axis(frame, "Yaw");
  canvas.y_axis(frame, "Pitch");
  if (!map.paths.empty()) draw_path_key(canvas, frame);
  for (const std::vector<SpherePoint>& path : map.paths) draw_path(canvas, frame, path);
  draw_markers(canvas, frame, map.markers);
  return canvas.svg(frame.bottom() + Canvas::x_axis_height, map.value_title + " by yaw and pitch");
}

}  // namespace diffdvr
