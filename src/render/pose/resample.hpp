// A posed volume as voxels.
#pragma once

#include "scene/scene.hpp"

namespace diffdvr {

/// The values that the scene's volume stores, as posed, at its own nodes.
Array<float> posed_values(const Scene& scene, float empty);

}  // namespace diffdvr
