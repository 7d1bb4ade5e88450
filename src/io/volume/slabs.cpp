#include "io/volume/slabs.hpp"

#include "core/error.hpp"
#include "io/volume/reading/reading.hpp"

namespace diffdvr {

Slabs::Slabs(Read read, double max_bytes) : read_(std::move(read)) {
  const SlabSink header_only{max_bytes};
  volume_ = read_(&header_only);
}

bool Slabs::is_streamed() const {
  return std::visit([](const auto& voxels) { return voxels.empty(); }, volume_.voxels);
}

void Slabs::each(const Take& take, const Planes& planes) const {
  if (!is_streamed()) return take(volume_, 0);
  const auto hand_on = [&](Volume part, std::int64_t first_plane) {
    if (part.size.x != volume_.size.x || part.size.y != volume_.size.y || first_plane + part.size.z > volume_.size.z)
      throw InputError("it changed while it was being read");
    rescale(part, volume_.slope, volume_.intercept);
    Volume slab = volume_;
    slab.size = part.size;
    slab.voxels = std::move(part.voxels);
    slab.slope = part.slope;
    slab.intercept = part.intercept;
    take(slab, first_plane * slab.size.x * slab.size.y);
  };
  const SlabSink sink{0, hand_on, planes};
  read_(&sink);
}

}  // namespace diffdvr
