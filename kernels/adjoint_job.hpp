// What the kernels of adjoint mode are given. Each replays a batch that was just rendered, without a background.
#pragma once

#include <cstdint>

#include "kernels/job.hpp"

namespace diffdvr {

struct AdjointJob : RenderJob<float> {
  const Rgba<float>* by_pixels;  ///< the loss's derivative
  const float* largest;          ///< the greatest magnitude in `by_pixels`; the kernels work in units of it
  float brightest;               ///< no sample's colour exceeds it
};

/// The loss's derivative by a `Ray`, and by the step as the length of a sample.
struct alignas(16) ByRay {
  Triple<float> start, stride;
  float steps, step;
};

struct RayAdjointJob : AdjointJob {
  ByRay* by_rays;  ///< [view, row, column]
};

/// One number for the three channels of colour, and one for absorption.
struct ByChannel {
  float color, absorption;
};

/// Derivatives are summed as integers, so that the order of the terms cannot change a bit. A tile gathers its terms in
/// 32 bits, at a scale of its own, and then adds them here.
struct IntegerSums {
  std::int64_t* counts;
  ByChannel unit;  ///< what a count is worth, in units of `largest`; densities use `absorption`
  /// One ray adds no more to a tile's sum than these times its `Sensitivity`; to a density's, the two together.
  ByChannel gain;
};

/// The sums are [slot, channel]; kernels/transfer.hpp explains the slots.
struct TransferAdjointJob : AdjointJob {
  static constexpr float samples_a_round = 512;  ///< a tile hands on its sums this often, so small steps lose no bits
  IntegerSums sums;
};

/// The sums are [z, y, x, channel]. The voxels must be floats.
struct VoxelAdjointJob : AdjointJob {
  IntegerSums sums;
  float samples_a_node;  ///< no more of one ray's terms touch one node
};

}  // namespace diffdvr
