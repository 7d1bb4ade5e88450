// Many Gaussians as one piecewise-linear function, so that a sample's cost does not grow with their number.
//
// Linear pieces of length h miss a bell of width w by (h / w)^2 / 8 of its height at most.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"

namespace diffdvr {

template <class Real>
struct Peak {
  Rgba<Real> height;
  Real center, width;

  Real bell(double position) const {
    const Real widths = (Real(position) - center) / width;
    return pow2(widths * widths * Real(-log2_e / 2));
  }
};

/// `numbers` is [peak, 6].
template <class Real>
std::vector<Peak<Real>> read_peaks(std::span<const Real> numbers) {
  std::vector<Peak<Real>> peaks;
  for (auto row = numbers; !row.empty(); row = row.subspan(6))
    peaks.push_back({{row[0], row[1], row[2], row[3]}, row[4], row[5]});
  return peaks;
}

/// The positions strictly between `low` and `high` are those at which a baked peak is not zero.
struct PeakSpan {
  double low, high;
  double spacing;  ///< a power of two, so that neighbouring peaks share their knots

  PeakSpan(double center, double width);

  template <class Real>
  explicit PeakSpan(const Peak<Real>& peak) : PeakSpan(plain(peak.center), plain(peak.width)) {}

  /// The first and the end of those among rising `positions`.
  std::pair<std::size_t, std::size_t> among(std::span<const double> positions) const;
};

/// Rising. Empty if the peaks are better summed at each sample: because they are few, or would take too many knots.
std::vector<double> positions_to_bake(std::vector<PeakSpan> spans);

template <class Real>
std::vector<double> positions_to_bake(const std::vector<Peak<Real>>& peaks) {
  return positions_to_bake(std::vector<PeakSpan>(peaks.begin(), peaks.end()));
}

/// The sum of the peaks at each position.
template <class Real>
std::vector<Rgba<Real>> bake(const std::vector<Peak<Real>>& peaks, std::span<const double> positions) {
  std::vector<Rgba<Real>> sums(positions.size(), zero_rgba<Real>());
  for (const Peak<Real>& peak : peaks) {
    const auto [first, end] = PeakSpan(peak).among(positions);
    for (std::size_t i = first; i < end; ++i) sums[i] = mul_add(peak.bell(positions[i]), peak.height, sums[i]);
  }
  return sums;
}

/// The adjoint of `bake`: from the derivative by each sum to that by each peak's numbers, [peak, 6].
std::vector<double> bake_backward(const std::vector<Peak<double>>& peaks, std::span<const double> positions,
                                  std::span<const Rgba<double>> d_sums);

}  // namespace diffdvr
