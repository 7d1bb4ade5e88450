// Voxels that a text header describes: after it, or in files of their own.
#pragma once

#include <vector>

#include "io/stream/decoder.hpp"
#include "io/volume/reading/voxels.hpp"
#include "io/volume/volume_file.hpp"

namespace diffdvr {

struct StoredVoxels {
  VoxelLayout layout;
  std::int64_t frames = 1;
  int frame_axis = 3;  ///< how many of x, y and z run faster than time
  Coding encoding = Coding::raw;

  std::vector<std::filesystem::path> files;  ///< each holds an equal share
  /// What comes before the voxels in each file, in this order. The last counts decompressed bytes; -1 is all that
  /// the voxels leave.
  std::int64_t offset = 0, line_skip = 0, byte_skip = 0;
};

/// The time step that `file` asks for. Throws if the files hold less than the header describes, or more.
Volume read_stored(const VolumeFile& file, const StoredVoxels& stored);

}  // namespace diffdvr
