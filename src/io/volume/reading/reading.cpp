#include "io/volume/reading/reading.hpp"

#include <cmath>

#include "core/error.hpp"

namespace diffdvr {

void rescale(Volume& volume, double slope, double intercept) {
  if (slope == 0 || !std::isfinite(slope) || !std::isfinite(intercept))
    throw InputError("it scales its values by {:g} and adds {:g}, which leaves nothing of them", slope, intercept);
  volume.intercept = intercept + slope * volume.intercept;
  volume.slope *= slope;
}

void refuse_components(std::int64_t count, std::string_view where, std::string_view color_mark) {
  const std::string colors = fmt::format(
      ". If they are red, green, blue and absorption, save this pre-shaded volume {}as a .npy of shape [z, y, x, 4]",
      color_mark.empty() ? "" : fmt::format("as floats with {}, or ", color_mark));
  throw InputError(
      "it has {} values a voxel ({}), as for colours, vectors or time steps; pick one of 0 to {} with volume.frame or "
      "--frame, or several with \"frames\"{}",
      count, where, count - 1, count == 4 ? colors : "");
}

void WholeBlock::read(std::span<std::byte> bytes) {
  if (static_cast<double>(bytes.size()) != bytes_) throw std::logic_error("a block of voxels was read in parts");
  fill_(bytes);
}

Volume fill_voxels(const VoxelLayout& layout, const WholeBlock::Fill& fill) {
  WholeBlock source(layout, fill);
  return read_voxels(source, layout);
}

}  // namespace diffdvr
