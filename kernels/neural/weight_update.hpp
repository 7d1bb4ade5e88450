// One step of Adam on a model's weights, with tiny-cuda-nn's formulas.
#if defined(DIFFDVR_KERNELS_NEURAL_WEIGHT_UPDATE_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_NEURAL_WEIGHT_UPDATE_HPP
#undef DIFFDVR_KERNELS_NEURAL_WEIGHT_UPDATE_HPP
#else
#define DIFFDVR_KERNELS_NEURAL_WEIGHT_UPDATE_HPP
#endif

#include "kernels/math/lanes.hpp"
#include "kernels/neural/update_job.hpp"

DVR_KERNELS_BEGIN

/// A weight in each lane, with its entries of the job's other arrays. Each device moves these in its own way.
template <class Real>
struct Weights {
  Real value, gradient, mean, square, steps;
  Real settling_draw, noise_draw;
  Mask<Real> is_matrix;

  /// Returns what the model is to be shown.
  DVR_INLINE Real update(const UpdateJob& job) {
    const Rounding& rounding = job.rounding;
    const Real zero(0), one(1);
    const auto is_free = select(is_matrix, one, settling_draw) >= Real(rounding.settled_share);
    const auto moves = both(is_free, select(is_matrix, one, abs(gradient)) > zero);
    if (any(moves)) descend(job, moves);
    if (!job.rounds()) return value;
    const Real step(rounding.step), bounded = min(max(value, Real(-rounding.limit)), Real(rounding.limit));
    const Real level = (floor(bounded * Real(1 / rounding.step)) + Real(0.5F)) * step;
    value = select(is_matrix, value, select(is_free, bounded, level));
    return value + select(is_matrix, zero, select(is_free, (noise_draw - Real(0.5F)) * step, zero));
  }

  DVR_INLINE void descend(const UpdateJob& job, const Mask<Real>& moves) {
    const AdamSettings& adam = job.adam;
    const Real one(1), pull = mul_add(select(is_matrix, Real(adam.matrix_l2), Real(adam.table_l2)), value, gradient);
    mean = select(moves, mix(pull, mean, Real(adam.beta1)), mean);
    square = select(moves, mix(pull * pull, square, Real(adam.beta2)), square);
    steps = select(moves, steps + one, steps);
    const Real rate = select(is_matrix, Real(adam.learning_rate), Real(adam.learning_rate * adam.table_rate_factor));
    const Real rise = rate * sqrt(one - pow2(steps * Real(job.log2_beta2))) * mean;
    const Real run = (one - pow2(steps * Real(job.log2_beta1))) * (sqrt(square) + Real(adam.epsilon));
    value = select(moves, value - rise / run, value);
  }
};

DVR_KERNELS_END
#endif
