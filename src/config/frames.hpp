// A time series.
#pragma once

#include "config/scene_file.hpp"

namespace diffdvr {

std::vector<int> frame_numbers(const Frames& frames);

/// The number goes in place of a "%04d" in the path or the array's name; if neither has one, it counts along the file's
/// fourth axis. A file or folder that exists under its very name has no such gap, whatever it looks like.
VolumeFile frame_file(VolumeFile file, int number);

/// The scene of one frame, without `frames`.
SceneFile at_frame(SceneFile scene, int number);

}  // namespace diffdvr
