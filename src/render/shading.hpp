// From a scene's shading to what the kernels take.
#pragma once

#include "render/camera_rays.hpp"

namespace diffdvr {

/// `value_per_density` is the rise of a fetched value from density 0 to 1.
ShadingView shading_view(const Shading& shading, const GridFrame& grid, double value_per_density);

}  // namespace diffdvr
