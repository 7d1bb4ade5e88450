#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/stream/chunks.hpp"
#include "io/volume/volume.hpp"

namespace diffdvr {
namespace {

/// The mean of one channel's finite values in the nodes from `first` up to `end`; NaN if there are none.
template <class T>
float box_mean(const Volume& volume, const Array<T>& values, const Size3& first, const Size3& end, int channel) {
  double sum = 0;
  double count = 0;
  for (std::int64_t z = first.z; z < end.z; ++z) {
    for (std::int64_t y = first.y; y < end.y; ++y) {
      for (std::int64_t x = first.x; x < end.x; ++x) {
        const double value = values[((z * volume.size.y + y) * volume.size.x + x) * volume.channels + channel];
        if (!std::isfinite(value)) continue;
        sum += value;
        ++count;
      }
    }
  }
  return count > 0 ? static_cast<float>(sum / count) : std::numeric_limits<float>::quiet_NaN();
}

/// The boxes tile the whole volume, so some are a node wider where a side does not divide.
template <class T>
Array<float> box_means(const Volume& volume, const Array<T>& values, const Size3& size) {
  const auto corner = [&](const Size3& node) {
    return Size3{node.x * volume.size.x / size.x, node.y * volume.size.y / size.y, node.z * volume.size.z / size.z};
  };
  Array<float> means(product(size) * volume.channels);
  for_each_chunk(size.z, values.size() / size.z, [&](std::size_t begin, std::size_t end) {
    float* out = &means[begin * size.y * size.x * volume.channels];
    for (auto z = static_cast<std::int64_t>(begin); z < static_cast<std::int64_t>(end); ++z) {
      for (std::int64_t y = 0; y < size.y; ++y) {
        for (std::int64_t x = 0; x < size.x; ++x) {
          for (int channel = 0; channel < volume.channels; ++channel) {
            *out++ = box_mean(volume, values, corner({x, y, z}), corner({x + 1, y + 1, z + 1}), channel);
          }
        }
      }
    }
  });
  return means;
}

}  // namespace

Volume downsample(const Volume& volume, int factor) {
  const std::int64_t greatest_factor = std::min({volume.size.x, volume.size.y, volume.size.z}) / 2;
  if (factor < 1 || factor > greatest_factor) {
    throw InputError("{} x {} x {} voxels cannot be averaged down by {}; 1 to {} would leave at least 2 a side",
                     volume.size.x, volume.size.y, volume.size.z, factor, greatest_factor);
  }
  Volume result{.size = volume.size / factor,
                .channels = volume.channels,
                .slope = volume.slope,
                .intercept = volume.intercept,
                .file_type = volume.file_type,
                .origin = volume.origin,
                .directions = volume.directions,
                .length_unit = volume.length_unit,
                .is_anatomical = volume.is_anatomical,
                .modality = volume.modality,
                .padding = volume.padding,
                .nominal_range = volume.nominal_range,
                .warnings = volume.warnings};
  for (int axis = 0; axis < 3; ++axis) {
    const double ratio = static_cast<double>(volume.size[axis]) / static_cast<double>(result.size[axis]);
    result.spacing[axis] = volume.spacing[axis] * ratio;
    result.origin = result.origin + volume.directions[axis] * (volume.spacing[axis] * (ratio - 1) / 2);
  }
  require_memory(static_cast<double>(product(result.size)) * volume.channels * sizeof(float),
                 "averaging the volume down", "average it down further");
  std::visit([&](const auto& values) { result.voxels = box_means(volume, values, result.size); }, volume.voxels);
  return result;
}

}  // namespace diffdvr
