#include "io/volume/reading.hpp"

#include <cmath>

#include "core/error.hpp"

namespace diffdvr {

void rescale(Volume& volume, double slope, double intercept) {
  if (slope == 0 || !std::isfinite(slope) || !std::isfinite(intercept))
    throw InputError("it scales its values by {:g} and adds {:g}, which leaves nothing of them", slope, intercept);
  volume.intercept = intercept + slope * volume.intercept;
  volume.slope *= slope;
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
