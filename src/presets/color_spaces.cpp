#include "presets/color_spaces.hpp"

#include <algorithm>
#include <cmath>

namespace diffdvr {
namespace {

using std::numbers::pi;

/// From linear sRGB to CIE XYZ over that of white.
constexpr Affine to_xyz{{{{0.4124 / 0.9505, 0.2126, 0.0193 / 1.089},
                          {0.3576 / 0.9505, 0.7152, 0.1192 / 1.089},
                          {0.1805 / 0.9505, 0.0722, 0.9505 / 1.089}}}};
/// Below this, CIELAB's cube root gives way to a line.
constexpr double knee = 6.0 / 29;

template <class Function>
Vec3d each(const Vec3d& v, const Function& function) {
  return {function(v.x), function(v.y), function(v.z)};
}

Vec3d mix(const Vec3d& from, const Vec3d& to, double fraction) { return from + (to - from) * fraction; }

Vec3d lab_from_srgb(const Vec3d& rgb) {
  const Vec3d linear = each(rgb, [](double c) { return c > 0.04045 ? std::pow((c + 0.055) / 1.055, 2.4) : c / 12.92; });
  const Vec3d f = each(to_xyz.vector(linear), [](double t) {
    return t > knee * knee * knee ? std::cbrt(t) : t / (3 * knee * knee) + 4.0 / 29;
  });
  return {116 * f.y - 16, 500 * (f.x - f.y), 200 * (f.y - f.z)};
}

/// A colour too bright for sRGB is dimmed as a whole, which keeps its hue.
Vec3d srgb_from_lab(const Vec3d& lab) {
  const double y = (lab.x + 16) / 116;
  const Vec3d xyz = each({y + lab.y / 500, y, y - lab.z / 200},
                         [](double f) { return f > knee ? f * f * f : (f - 4.0 / 29) * 3 * knee * knee; });
  const Vec3d rgb = each(to_xyz.inverse().vector(xyz), [](double c) {
    return c > 0.0031308 ? 1.055 * std::pow(c, 1 / 2.4) - 0.055 : 12.92 * std::max(c, 0.0);
  });
  return rgb / std::max({1.0, rgb.x, rgb.y, rgb.z});
}

/// Hue in turns, saturation and value.
Vec3d hsv_from_rgb(const Vec3d& c) {
  const double value = std::max({c.x, c.y, c.z}), chroma = value - std::min({c.x, c.y, c.z});
  if (chroma == 0) return {0, 0, value};
  const int top = c.x == value ? 0 : c.y == value ? 1 : 2;
  const double hue = (2 * top + (c[(top + 1) % 3] - c[(top + 2) % 3]) / chroma) / 6;
  return {hue - std::floor(hue), chroma / value, value};
}

Vec3d rgb_from_hsv(const Vec3d& hsv) {
  return each({0, 1.0 / 3, 2.0 / 3}, [&](double own_hue) {
    const double sixths_away = 6 * std::abs(std::remainder(hsv.x - own_hue, 1));
    return hsv.z * (1 - hsv.y * std::clamp(sixths_away - 1, 0.0, 1.0));
  });
}

Vec3d mix_hsv(const Vec3d& from, const Vec3d& to, double fraction, bool wraps) {
  const Vec3d first = hsv_from_rgb(from);
  Vec3d last = hsv_from_rgb(to);
  if (wraps) last.x = first.x + std::remainder(last.x - first.x, 1);
  return rgb_from_hsv(mix(first, last, fraction));
}

/// CIELAB in polar form, after Moreland, "Diverging Color Maps for Scientific Visualization" (2009).
struct Msh {
  double magnitude, saturation, hue;

  bool is_grey() const { return saturation < 0.05; }
};

Msh msh_from_srgb(const Vec3d& rgb) {
  const Vec3d lab = lab_from_srgb(rgb);
  const double saturation = norm(lab) > 0.001 ? std::atan2(std::hypot(lab.y, lab.z), lab.x) : 0;
  return {norm(lab), saturation, saturation > 0.001 ? std::atan2(lab.z, lab.y) : 0};
}

/// The hue that a grey takes, so that the way to it from `color` seems even.
double hue_of_grey(const Msh& color, const Msh& grey) {
  if (color.magnitude >= grey.magnitude - 0.1) return color.hue;
  const double spin =
      color.saturation * std::sqrt(std::pow(grey.magnitude / color.magnitude, 2) - 1) / std::sin(color.saturation);
  return color.hue > -0.3 * pi ? color.hue + spin : color.hue - spin;
}

Vec3d mix_diverging(const Vec3d& from, const Vec3d& to, double fraction) {
  Msh first = msh_from_srgb(from), last = msh_from_srgb(to);
  if (!first.is_grey() && !last.is_grey() && std::abs(std::remainder(first.hue - last.hue, 2 * pi)) > 0.33 * pi) {
    const Msh white{std::max({first.magnitude, last.magnitude, 88.0}), 0, 0};  // between two distinct hues
    (fraction < 0.5 ? last : first) = white;
    fraction = fraction < 0.5 ? 2 * fraction : 2 * fraction - 1;
  }
  if (first.is_grey() && !last.is_grey()) first.hue = hue_of_grey(last, first);
  if (last.is_grey() && !first.is_grey()) last.hue = hue_of_grey(first, last);
  last.hue = first.hue + std::remainder(last.hue - first.hue, 2 * pi);  // the short way round
  const auto [m, s, h] =
      mix({first.magnitude, first.saturation, first.hue}, {last.magnitude, last.saturation, last.hue}, fraction);
  return srgb_from_lab(Vec3d{std::cos(s), std::sin(s) * std::cos(h), std::sin(s) * std::sin(h)} * m);
}

}  // namespace

Vec3d mix_colors(ColorSpace space, const Vec3d& from, const Vec3d& to, double fraction) {
  using enum ColorSpace;
  if (space == hsv || space == wrapped_hsv) return mix_hsv(from, to, fraction, space == wrapped_hsv);
  if (space == lab) return srgb_from_lab(mix(lab_from_srgb(from), lab_from_srgb(to), fraction));
  if (space == diverging) return mix_diverging(from, to, fraction);
  return space == step ? to : mix(from, to, fraction);
}

}  // namespace diffdvr
