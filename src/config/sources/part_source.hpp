// Loads only what a process has room for, of a volume that is too large for it.
#pragma once

#include "config/scene_file.hpp"
#include "device/mpi/communicator.hpp"

namespace diffdvr {

/// The same in every rank.
struct VolumeRoom {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  double on_host = unlimited, on_device = unlimited;  ///< in bytes
  double least_per_voxel = 0;                         ///< for a job that takes more than the voxels
  Communicator ranks;
};

/// As `load_volume`. If there is no room for it, each rank gets its own part; and a part that there is no room for on
/// the host stays in its file.
PlacedVolume load_volume(const SceneFile& scene, const VolumeRoom& room);

}  // namespace diffdvr
