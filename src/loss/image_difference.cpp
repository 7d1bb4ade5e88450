#include "loss/image_difference.hpp"

#include "device/devices.hpp"
#include "loss/image_loss.hpp"

namespace diffdvr {
namespace {

double ssim_of(const Image& a, const Image& b) {
  const auto cpu = open_cpu();
  View view({}, a.width, a.height);
  view.reference = {b.pixels.data(), 4};
  ImageLoss<float> loss(*cpu, {{.dssim = 1}}, {});
  loss.measure(reinterpret_cast<const Rgba<float>*>(a.pixels.data()), {&view, 1});
  return 1 - 2 * loss.losses()[0].loss;
}

}  // namespace

std::int64_t count_not_finite(const Image& image) {
  return std::ranges::count_if(image.pixels, [](float value) { return !std::isfinite(value); });
}

ImageDifference image_difference(const Image& a, const Image& b, double tolerance) {
  ImageDifference found;
  double squares = 0, differing = 0;
  for (int row = 0; row < a.height; ++row) {
    for (int column = 0; column < a.width; ++column) {
      double largest = 0;
      for (int channel = 0; channel < 4; ++channel) {
        const double error = static_cast<double>(a.at(column, row)[channel]) - b.at(column, row)[channel];
        squares += error * error;
        largest = std::max(largest, std::abs(error));
      }
      differing += largest > tolerance ? 1 : 0;
      if (largest > found.largest) found = {largest, column, row};
    }
  }
  found.rms = std::sqrt(squares / static_cast<double>(a.pixels.size()));
  found.psnr = -20 * std::log10(std::max(found.rms, 1e-15));
  found.differing_percent = 100 * differing / static_cast<double>(a.pixel_count());
  if (std::min(a.width, a.height) >= ssim_side) found.ssim = found.largest == 0 ? 1 : ssim_of(a, b);
  return found;
}

}  // namespace diffdvr
