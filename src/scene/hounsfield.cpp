#include "scene/hounsfield.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <span>

#include "io/stream/chunks.hpp"
#include "scene/value_sample.hpp"

namespace diffdvr {
namespace {

/// Noise in air stays above this. Scanners pad with -1500, -2000, -2048, -3024 or -32768.
constexpr double least_measured = -1400;
constexpr int sample_side = 32;
constexpr double infinity = std::numeric_limits<double>::infinity();

double count_within(const std::vector<double>& values, double low, double high) {
  return static_cast<double>(std::ranges::count_if(values, [&](double value) { return value >= low && value < high; }));
}

/// A peak of air with next to nothing below it but padding, and some matter as dense as fat or denser.
bool looks_like_ct(const std::vector<double>& values) {
  const auto count = [&](double low, double high) { return count_within(values, low, high); };
  const double measured = count(least_measured, infinity);
  // -999 and -999.9 mark missing values in much data that is no scan.
  const double air = count(-1100, -900) - count(-999.95, -998.95);
  const bool has_peak = air > 0.01 * measured && air > 2 * count(-700, -500) && air > 10 * count(least_measured, -1200);
  return has_peak && count(-200, infinity) > 0.002 * measured;
}

}  // namespace

bool is_hounsfield(const Volume& volume) {
  const bool says_ct = volume.modality == "CT", says_nothing = volume.modality.empty() || volume.modality == "OT";
  if (volume.channels != 1 || !(says_ct || says_nothing)) return false;
  const std::vector<double> values = sample_values(volume, sample_side).values;
  if (says_nothing) return looks_like_ct(values);
  // Some CT files hold the scanner's own numbers, which start at 0.
  return count_within(values, -infinity, 0) > 0 || count_within(values, 0, 500) == static_cast<double>(values.size());
}

bool is_padding(const Volume& volume, double value) {
  return value < least_measured || (volume.padding && value >= volume.padding->low && value <= volume.padding->high);
}

Range measured_range(const Volume& volume) {
  Range all{infinity, -infinity};
  std::mutex mutex;
  const auto scan = [&](const auto& voxels) {
    for_each_chunk(voxels.size(), 1, [&](std::size_t begin, std::size_t end) {
      Range part{infinity, -infinity};
      for (const auto stored : std::span(voxels).subspan(begin, end - begin)) {
        const double value = volume.intercept + volume.slope * stored;
        if ((value >= part.low && value <= part.high) || !std::isfinite(value) || is_padding(volume, value)) continue;
        part = {std::min(part.low, value), std::max(part.high, value)};
      }
      const std::scoped_lock lock(mutex);
      all = {std::min(all.low, part.low), std::max(all.high, part.high)};
    });
  };
  std::visit(scan, volume.voxels);
  return all.low <= all.high ? all : Range{0, 0};
}

void clear_dense_padding(Volume& volume) {
  if (!volume.padding || volume.padding->low <= 0 || volume.slope == 0) return;
  const double air = (hounsfield_air - volume.intercept) / volume.slope;
  const auto clear = [&]<class T>(Array<T>& voxels) {
    const auto stored_air =
        static_cast<T>(std::clamp<double>(air, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()));
    const auto is_dense_padding = [&](T stored) {
      const double value = volume.intercept + volume.slope * stored;
      return value > 0 && is_padding(volume, value);
    };
    std::ranges::replace_if(voxels, is_dense_padding, stored_air);
  };
  std::visit(clear, volume.voxels);
}

}  // namespace diffdvr
