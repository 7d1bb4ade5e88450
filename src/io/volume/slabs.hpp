// Goes through a volume that may not fit in memory, a few planes at a time.
#pragma once

#include <functional>

#include "io/volume/volume_file.hpp"

namespace diffdvr {

class Slabs {
 public:
  /// Reads the volume, with that as its `VolumeFile::slabs`.
  using Read = std::function<Volume(const SlabSink*)>;
  /// `slab` has the volume's meaning, and starts at the voxel `first`.
  using Take = std::function<void(const Volume& slab, std::int64_t first)>;

  /// A volume of up to `max_bytes` is read once and kept, as is any whose format cannot be read in parts.
  Slabs(Read read, double max_bytes);

  /// Without voxels, if it is streamed.
  const Volume& volume() const { return volume_; }
  Volume release() && { return std::move(volume_); }
  bool is_streamed() const;

  /// In rising order. One that is not streamed is one slab, whichever planes are wanted.
  void each(const Take& take, const Planes& planes = {}) const;

 private:
  Read read_;
  Volume volume_;
};

}  // namespace diffdvr
