#include "core/color_maps.hpp"

#include <algorithm>
#include <cmath>

namespace diffdvr {
namespace {

using Table = std::array<Vec3d, 1024>;

template <class Formula>
Table tabulated(const Formula& formula) {
  Table table;
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = formula(i / (table.size() - 1.0));
  return table;
}

Vec3d look_up(const Table& table, double fraction) {
  return table[fraction > 0 ? std::lround(std::min(fraction, 1.0) * (table.size() - 1)) : 0];
}

}  // namespace

Vec3d oklch_color(double lightness, double chroma, double hue) {
  const Vec3d lab{lightness, chroma * std::cos(hue * radians_per_degree), chroma * std::sin(hue * radians_per_degree)};
  const Vec3d roots{dot(lab, {1, 0.39634, 0.21580}), dot(lab, {1, -0.10556, -0.06385}),
                    dot(lab, {1, -0.08948, -1.29149})};
  const Vec3d cones = roots * roots * roots;
  const auto encoded = [&](const Vec3d& weights) {
    const double linear = std::clamp(dot(cones, weights), 0.0, 1.0);
    return linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  };
  return {encoded({4.07674, -3.30771, 0.23097}), encoded({-1.26844, 2.60976, -0.34132}),
          encoded({-0.00420, -0.70342, 1.70762})};
}

Vec3d value_color(double fraction) {
  static const Table table = tabulated([](double t) {
    // The chroma dips where sRGB has least of it, at teal.
    return oklch_color(std::lerp(0.27, 0.93, t), 0.095 + 0.22 * (t - 0.4) * (t - 0.4), std::lerp(295.0, 100.0, t));
  });
  return look_up(table, fraction);
}

Vec3d heat_color(double fraction) {
  static const Table table = tabulated([](double t) {
    return oklch_color(t, 0.19 * std::sin(std::numbers::pi * t), std::lerp(-30.0, 100.0, t * t) + 20 * t);
  });
  return look_up(table, fraction);
}

}  // namespace diffdvr
