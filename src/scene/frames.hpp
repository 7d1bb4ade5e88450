// A time series.
#pragma once

#include "scene/scene.hpp"

namespace diffdvr {

std::vector<int> frame_numbers(const Frames& frames);

/// The scene of one frame, without `frames`. The number goes in place of a "%04d" in `volume.file` or `volume.array`;
/// if neither has one, it counts along the file's fourth axis.
Scene at_frame(Scene scene, int number);

}  // namespace diffdvr
