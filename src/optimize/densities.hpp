#pragma once

#include "render/device.hpp"
#include "render/loaded_scene.hpp"

namespace diffdvr {

/// The densities that look like `colors` under the scene's transfer function. Where several would, as in transparent
/// space, neighbours agree on one.
PlacedVolume densities_for(Device& device, const LoadedScene& loaded, const PlacedVolume& colors);

}  // namespace diffdvr
