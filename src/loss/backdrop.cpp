#include "loss/backdrop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace diffdvr {
namespace {

/// The colours along the border, if all of it that counts is opaque; otherwise none.
std::vector<Vec3d> opaque_border(const Image& image) {
  std::vector<Vec3d> colors;
  for (int row = 0; row < image.height; ++row) {
    const int stride = row == 0 || row == image.height - 1 ? 1 : std::max(image.width - 1, 1);
    for (int column = 0; column < image.width; column += stride) {
      const float* pixel = image.at(column, row);
      if (!std::isfinite(pixel[0] + pixel[1] + pixel[2] + pixel[3])) continue;
      if (pixel[3] < 1) return {};
      colors.push_back({pixel[0], pixel[1], pixel[2]});
    }
  }
  return colors;
}

Vec3d median_color(std::vector<Vec3d> colors) {
  Vec3d median;
  const auto middle = colors.begin() + std::ssize(colors) / 2;
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::nth_element(colors, middle, {}, [&](const Vec3d& color) { return color[channel]; });
    median[channel] = (*middle)[channel];
  }
  return median;
}

}  // namespace

std::optional<std::string> background_mismatch(const Image& reference, const std::optional<Vec3d>& background) {
  const std::vector<Vec3d> border = opaque_border(reference);
  if (border.empty()) return std::nullopt;
  const auto share_of = [&](const Vec3d& color) {
    constexpr double tolerance = 0.02;  // a few levels of 8 bits, for JPEG's noise
    const auto count = std::ranges::count_if(border, [&](const Vec3d& each) { return norm(each - color) < tolerance; });
    return static_cast<double>(count) / static_cast<double>(border.size());
  };
  if (background && share_of(*background) > 0.25) return std::nullopt;  // the object may cover the rest
  const Vec3d color = median_color(border);
  if (share_of(color) > 0.5) {
    return fmt::format(
        "it shows a background that the scene lacks, so the fit will go wrong; set render.background to "
        "[{:.3g}, {:.3g}, {:.3g}]",
        color.x, color.y, color.z);
  }
  return "its border is opaque, and of several colours; if that is a background, and not the object, the fit will "
         "go wrong unless reference.mask leaves it out";
}

}  // namespace diffdvr
