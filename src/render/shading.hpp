// From a scene's shading to what the kernels take, and the bounds that adjoint mode needs.
#pragma once

#include "render/camera_rays.hpp"

namespace diffdvr {

/// `value_per_density` is the rise of a fetched value from density 0 to 1.
ShadingView shading_view(const Shading& shading, const GridFrame& grid, double value_per_density);

/// The greatest factor that the job's shading puts on a colour; 1 without shading.
float max_lighting_gain(const RenderJob<float>& job);

/// No lit colour exceeds this, if no colour of the transfer function exceeds `max_color`.
float max_lit_color(const RenderJob<float>& job, float max_color);

/// No lit colour changes by more, for a change of 1 in the gradient's direction or in the logarithm of its length.
float lit_variation(const ShadingView& shading, float max_color);

/// The most that a gradient by node index is lengthened on its way to the world.
float gradient_stretch(const ShadingView& shading);

}  // namespace diffdvr
