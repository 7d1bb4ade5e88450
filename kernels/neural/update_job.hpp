// What an update of a model's weights is given.
#pragma once

#include <cstdint>

#include "kernels/math/target.hpp"

namespace diffdvr {

/// Kingma and Ba, "Adam: A Method for Stochastic Optimization", 2015.
struct AdamSettings {
  float learning_rate = 1e-3F, beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-8F;
  float matrix_l2 = 1e-8F, table_l2 = 0;
  float table_rate_factor = 1;
};

/// Prepares a grid's weights for being stored in a few bits. They are shown with noise as wide as a step, as by Balle,
/// Laparra and Simoncelli, "End-to-end Optimized Image Compression", 2017. Then ever more of them settle on a level
/// while the rest make up for it, as by Zhou and others, "Incremental Network Quantization", 2017.
struct Rounding {
  float step, limit;  ///< the levels are the odd multiples of half a step, up to the limit
  float settled_share;
  std::int64_t noise_offset;  ///< a multiple of `batch_alignment`
};

inline constexpr std::int64_t draw_count = 1 << 18;

/// A table's weight whose gradient is zero was not used, and is left alone. So each counts its own steps.
struct UpdateJob {
  AdamSettings adam;
  float log2_beta1, log2_beta2;
  std::int64_t size, matrix_weights;  ///< the first is a multiple of `batch_alignment`
  float *weights, *gradients;         ///< the second is cleared for the next step
  float *means, *squares, *steps;
  Rounding rounding;
  const float* draws;  ///< `draw_count` random numbers in [0, 1)
  float* shown;        ///< to the model in the next step; the weights themselves if they are not rounded

  DVR_INLINE bool rounds() const { return shown != weights; }
  DVR_INLINE const float* settling_draws(std::int64_t first) const { return draws + (first & (draw_count - 1)); }
  DVR_INLINE const float* noise_draws(std::int64_t first) const {
    return settling_draws(first + rounding.noise_offset);
  }
};

}  // namespace diffdvr
