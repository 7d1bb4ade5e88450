#include "render/adjoint/sum_scales.hpp"

#include <algorithm>

#include "kernels/fields/node_gradients.hpp"
#include "render/shading.hpp"

namespace diffdvr {
namespace {

constexpr int color_channels = 3;

/// Of 63 bits, one is spare for a sum that takes both colour and absorption, and one for rounding.
constexpr double max_count = 0x1p61;

/// Keeps the reciprocal of a unit finite in a float, where nothing can be added at all.
constexpr double min_unit = 1e-30;

/// See `BlendAdjoint`. By optical depth, a composite pixel gives 2 max_color for each colour and 1 for alpha, and an
/// X-ray gives 1 for each colour. By colour it is 1.
double max_sensitivity(const AdjointJob& job) { return color_channels * (2.0 * job.max_color + 1); }

/// What a count is worth, so that a sum cannot overflow even if every ray of the batch adds its most.
float batch_unit(const AdjointJob& job, double gain) {
  const double rays = static_cast<double>(job.view_count) * job.width * job.height;
  return static_cast<float>(std::max(gain * max_sensitivity(job) * rays / max_count, min_unit));
}

/// The length that the samples within a stretch of a ray stand for.
float sampled_length(const AdjointJob& job, double stretch) { return static_cast<float>(stretch) + job.march.step; }

/// Bounds on the derivatives by the values that a ray samples over some length.
struct ValueTerms {
  float length, samples;
  float weights;  ///< the sum of T alpha over the samples, and over the three colours
  double total;   ///< the sum of the derivatives' magnitudes, for each unit of sensitivity

  ValueTerms(const AdjointJob& job, const TransferBounds& bounds, float over)
      : length(over),
        samples(length / job.march.step),
        weights(color_channels * samples * std::min(1.0F, bounds.value.absorption * job.march.step)) {
    float color_slope = bounds.slope.color * max_lighting_gain(job);
    if (job.is_shaded())  // a value also turns the gradient, through each probe that it is part of
      color_slope +=
          probes_per_gradient * lit_variation(job.shading, bounds.value.color) * gradient_stretch(job.shading);
    total = double{color_slope} * weights + double{bounds.slope.absorption} * length;
  }
};

}  // namespace

// Colour: the weights T alpha of a ray's samples add up to its opacity, which is at most 1, and at most its optical
// depth. Absorption: each sample adds its length. A tile only needs the part of a ray that one round covers.
SumScales table_scales(const AdjointJob& job, const TransferBounds& bounds, double diameter, float max_share) {
  const float ray_length = sampled_length(job, diameter);
  const float round_length = std::min(ray_length, TransferAdjointJob::samples_per_round * job.march.step);
  const float color_share = max_share * max_lighting_gain(job);
  const float opacity = std::min(1.0F, bounds.value.absorption * max_share * round_length);
  return {.channels = 4,
          .unit = {batch_unit(job, color_share), batch_unit(job, ray_length * max_share)},
          .gain = {opacity * color_share, round_length * max_share}};
}

// The same, over the length for which a ray is near the node.
FieldScales color_grid_scales(const AdjointJob& job, double around_node) {
  const float length = sampled_length(job, around_node);
  return {{4, {batch_unit(job, 1), batch_unit(job, length)}, {1, length}}, length / job.march.step};
}

// The batch's unit is a true bound. A tile's gain only chooses its resolution: `VoxelWindow` sends any term that is too
// large for it straight to the batch. So a near-jump in the function, or a faint gradient whose direction any change
// turns, does not set the tile's scale and drown the rest.
FieldScales density_grid_scales(const AdjointJob& job, const TransferBounds& bounds, double around_node) {
  constexpr float usual_steepness = 8;  // a function that makes all its rises and falls within an eighth of its range
  const ValueTerms terms(job, bounds, sampled_length(job, around_node));
  float color_slope = std::min(bounds.slope.color, usual_steepness * bounds.variation.color) * max_lighting_gain(job);
  const float absorption_slope = std::min(bounds.slope.absorption, usual_steepness * bounds.variation.absorption);
  if (job.is_shaded()) color_slope += lit_variation(job.shading, bounds.value.color);
  FieldScales scales{{1,
                      {batch_unit(job, 1), batch_unit(job, terms.total)},
                      {color_slope * terms.weights, absorption_slope * terms.length}},
                     terms.samples};
  if (job.is_shaded()) {
    // Seven roundings a sample err by sqrt(7) times as much as one. Counts of half the size make up for most of that.
    scales.terms_per_sum *= 1 + probes_per_gradient;
    scales.gain = {scales.gain.color / 2, scales.gain.absorption / 2};
  }
  return scales;
}

FieldScales direct_scales(const AdjointJob& job, const TransferBounds& bounds, double diameter, float max_slope) {
  const ValueTerms terms(job, bounds, sampled_length(job, diameter));
  return {{.channels = 1, .unit = {.absorption = batch_unit(job, terms.total * max_slope)}}, terms.samples};
}

}  // namespace diffdvr
