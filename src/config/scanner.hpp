// A scanner's views as ordinary cameras.
#pragma once

#include <vector>

#include "config/scene_file.hpp"

namespace diffdvr {

/// From lengths at the axis to lengths on the detector.
double magnification(const Views& views);

/// For a detector of render.width x render.height pixels: pinholes for a cone beam, orthographic cameras otherwise.
std::vector<Camera> scanner_cameras(const SceneFile& scene);

}  // namespace diffdvr
