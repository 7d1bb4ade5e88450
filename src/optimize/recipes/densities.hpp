// From a volume of colours back to densities.
#pragma once

#include "device/device.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

/// The densities that look like `colors` under the scene's transfer function. Where several would, as in transparent
/// space, neighbours agree on one.
PlacedVolume densities_for(Device& device, const Scene& scene, const PlacedVolume& colors);

}  // namespace diffdvr
