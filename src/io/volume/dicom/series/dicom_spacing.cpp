#include "io/volume/dicom/series/dicom_spacing.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/memory.hpp"

namespace diffdvr {
namespace {

std::vector<double> gaps_between(const DicomSlices& slices, const SlicePlane& plane) {
  std::vector<double> gaps(slices.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = plane.height(slices[i + 1]) - plane.height(slices[i]);
  return gaps;
}

std::vector<double> sorted(std::vector<double> values) {
  std::ranges::sort(values);
  return values;
}

/// Rounded positions stay within a tenth of a gap of their even places; one missing slice moves some by a third or
/// more.
bool are_even(const DicomSlices& slices, const SlicePlane& plane) {
  const double low = plane.height(slices.front());
  const double gap = (plane.height(slices.back()) - low) / static_cast<double>(slices.size() - 1);
  for (std::size_t i = 0; i < slices.size(); ++i) {
    if (std::abs(plane.height(slices[i]) - low - gap * static_cast<double>(i)) > gap / 10) return false;
  }
  return true;
}

}  // namespace

void drop_strays(DicomSlices& slices, const SlicePlane& plane, std::vector<std::string>& warnings) {
  constexpr std::size_t min_gaps_away = 16;
  const std::vector<double> gaps = gaps_between(slices, plane);
  const double far = sorted(gaps)[(gaps.size() - 1) / 2] * static_cast<double>(std::max(slices.size(), min_gaps_away));
  std::size_t first = 0, count = 0;  // the longest run without a far gap
  for (std::size_t begin = 0, end = 1; end <= slices.size(); ++end) {
    if (end < slices.size() && gaps[end - 1] <= far) continue;
    if (end - begin > count) std::tie(first, count) = std::pair(begin, end - begin);
    begin = end;
  }
  const std::size_t strays = slices.size() - count;
  if (strays == 0 || 2 * strays > count) return;
  const bool is_below = first > 0;
  warnings.push_back(fmt::format("{} lies {:.4g} mm from the other {} slices, and is left out{}",
                                 slices[is_below ? first - 1 : count].name(), gaps[is_below ? first - 1 : count - 1],
                                 count, strays > 1 ? fmt::format(" with {} more that lie apart", strays - 1) : ""));
  slices.erase(slices.begin() + static_cast<std::ptrdiff_t>(first + count), slices.end());
  slices.erase(slices.begin(), slices.begin() + static_cast<std::ptrdiff_t>(first));
}

std::optional<std::vector<double>> even_heights(const DicomSlices& slices, const SlicePlane& plane,
                                                std::vector<std::string>& warnings) {
  constexpr double max_steps_per_slice = 32;
  if (are_even(slices, plane)) return std::nullopt;
  const std::vector<double> gaps = gaps_between(slices, plane), rising = sorted(gaps);
  const double low = plane.height(slices.front()), whole = plane.height(slices.back()) - low;
  const double steps = std::round(whole / std::max(rising.front(), rising[gaps.size() / 2] / 4));
  const std::size_t widest = std::ranges::max_element(gaps) - gaps.begin();
  const std::string uneven = fmt::format(
      "its {} slices are unevenly spaced, {:.4g} to {:.4g} mm apart (most between {:g} and {:g} mm)", slices.size(),
      rising.front(), rising.back(), plane.height(slices[widest]), plane.height(slices[widest + 1]));
  if (steps > max_steps_per_slice * static_cast<double>(slices.size())) {
    throw InputError("{}, and evening them out would make {} slices; keep those up to {}, or those from {} on", uneven,
                     steps + 1, slices[widest].name(), slices[widest + 1].name());
  }
  require_memory((steps + 1) * dicom_layout(slices[0].attributes, 1).value_count() * sizeof(float),
                 uneven + ", and evening them out", "remove the slices that lie apart");
  warnings.push_back(fmt::format("{}, so some may be missing; {} even slices, {:.4g} mm apart, are interpolated",
                                 uneven, steps + 1, whole / steps));
  std::vector<double> heights(static_cast<std::size_t>(steps) + 1);
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = low + whole * static_cast<double>(i) / steps;
  return heights;
}

}  // namespace diffdvr
