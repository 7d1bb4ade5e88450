#include "io/volume/volume.hpp"

#include "io/volume/extremes.hpp"

namespace diffdvr {

VolumeStatistics statistics(const Volume& volume) {
  const auto measure = [&]<class T>(const Array<T>& values) -> VolumeStatistics {
    const Extremes<T> stored = extremes<T>(values);
    if (stored.empty()) return {{0, 0}, stored.not_finite};
    const double from_low = volume.intercept + volume.slope * stored.low;
    const double from_high = volume.intercept + volume.slope * stored.high;
    return {{std::min(from_low, from_high), std::max(from_low, from_high)}, stored.not_finite};
  };
  return std::visit(measure, volume.voxels);
}

}  // namespace diffdvr
