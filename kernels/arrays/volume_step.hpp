// What an optimizer does to a volume between two renders.
#pragma once

#include "kernels/arrays/adam.hpp"
#include "kernels/arrays/prior.hpp"

namespace diffdvr {

/// How one kind of value moves.
struct ValueRule {
  Prior prior;
  float gain;   ///< brings its derivative near 1, so that the square of that stays in a float's range
  float scale;  ///< how far it moves, for each unit of the learning rate
  float lower, upper;
};

/// Adds the prior's derivative to the images', and makes Adam's step, in one pass over memory.
struct VolumeStep {
  ValueRule color, absorption;  ///< densities go by `absorption`
  Adam<float> adam;
  const float *values, *d_values;
  float *means, *squares;
  float* moved;  ///< apart from `values`, which the neighbours still read

  DVR_INLINE std::int64_t count() const { return absorption.prior.count(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    const ValueRule rule = absorption.prior.channels == 1 || index % 4 == 3 ? absorption : color;
    const float derivative = (d_values[index] + rule.prior.derivative(values, index)) * rule.gain;
    const float step = rule.scale * adam.step(derivative, means[index], squares[index]);
    moved[index] = min(max(values[index] + step, rule.lower), rule.upper);
  }
};

}  // namespace diffdvr
