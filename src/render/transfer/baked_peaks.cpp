#include "render/transfer/baked_peaks.hpp"

#include <tuple>

namespace diffdvr {
namespace {

constexpr std::size_t max_summed_peaks = 32, max_knots = 1 << 21;
constexpr double knots_per_width = 32;  // at least
constexpr double cutoff_in_widths = 6;  // where a bell is 1.5e-8, below a float's precision

}  // namespace

PeakSpan::PeakSpan(double center, double width) : spacing(std::exp2(std::floor(std::log2(width / knots_per_width)))) {
  low = std::floor((center - cutoff_in_widths * width) / spacing) * spacing;
  high = std::ceil((center + cutoff_in_widths * width) / spacing) * spacing;
}

std::pair<std::size_t, std::size_t> PeakSpan::among(std::span<const double> positions) const {
  return {std::ranges::upper_bound(positions, low) - positions.begin(),
          std::ranges::lower_bound(positions, high) - positions.begin()};
}

std::vector<double> positions_to_bake(std::vector<PeakSpan> spans) {
  if (spans.size() <= max_summed_peaks) return {};
  std::ranges::sort(spans, {}, [](const PeakSpan& span) { return std::tuple(span.spacing, span.low); });
  std::vector<double> positions;
  double spacing = 0;
  for (const PeakSpan& span : spans) {
    const bool continues = span.spacing == spacing && span.low <= positions.back();
    spacing = span.spacing;
    // A peak too narrow for a double to step through it fills the list too.
    for (double at = continues ? positions.back() + spacing : span.low; at <= span.high; at += spacing) {
      if (positions.size() == max_knots) return {};
      positions.push_back(at);
    }
  }
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return positions;
}

std::vector<double> bake_backward(const std::vector<Peak<double>>& peaks, std::span<const double> positions,
                                  std::span<const Rgba<double>> d_sums) {
  std::vector<double> gradient;
  for (const Peak<double>& peak : peaks) {
    Peak<double> d{};
    const auto [first, end] = PeakSpan(peak).among(positions);
    for (std::size_t i = first; i < end; ++i) {
      // bell = exp(-u^2 / 2), with u = (position - center) / width
      const double bell = peak.bell(positions[i]), u = (positions[i] - peak.center) / peak.width;
      const double d_center = dot(d_sums[i], peak.height) * bell * u / peak.width;
      d = {mul_add(bell, d_sums[i], d.height), d.center + d_center, d.width + d_center * u};
    }
    gradient.insert(gradient.end(), {d.height.r, d.height.g, d.height.b, d.height.a, d.center, d.width});
  }
  return gradient;
}

}  // namespace diffdvr
