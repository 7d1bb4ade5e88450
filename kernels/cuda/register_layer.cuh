// A layer's numbers for a warp's points, in its registers. A product's result has the layout of its factor, so they go
// from one layer to the next without passing through memory.
#pragma once

#include "kernels/cuda/warp_tile.cuh"

namespace diffdvr::cuda {

using Halves = WarpTile<__half>;

/// A NaN stays one.
__device__ __forceinline__ Halves rectified(const WarpTile<float>& sums) {
  Halves values;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const __half2 x = __floats2half2_rn(sums.at[2 * i], sums.at[2 * i + 1]), zero = __float2half2_rn(0);
#if __CUDA_ARCH__ >= 800
    reinterpret_cast<__half2*>(values.at)[i] = __hmax2_nan(x, zero);
#else
    reinterpret_cast<__half2*>(values.at)[i] = __hmul2(x, __hgt2(x, zero));
#endif
  }
  return values;
}

/// `Height` tiles of points by `Width` tiles of neurons.
template <int Height, int Width>
struct RegisterLayer {
  Halves at[Height][Width];

  /// With one row of a matrix's tiles, which has `depth` of them. It moves `matrix`, this lane's part of one, past
  /// them.
  __device__ __forceinline__ void multiply(const Halves*& matrix, int depth, WarpTile<float> (&sums)[Height]) const {
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (k >= depth) break;
      const Halves weights = matrix[k * 32];
#pragma unroll
      for (int m = 0; m < Height; ++m) multiply_add(sums[m], at[m][k], weights);
    }
    matrix += depth * 32;
  }

  /// With a whole matrix. `finish(sums, n)` makes each tile of the result.
  template <int Next, class Finish>
  __device__ __forceinline__ RegisterLayer<Height, Next> times(const Halves*& matrix, int depth, Finish finish) const {
    RegisterLayer<Height, Next> result;
#pragma unroll
    for (int n = 0; n < Next; ++n) {
      WarpTile<float> sums[Height] = {};
      multiply(matrix, depth, sums);
#pragma unroll
      for (int m = 0; m < Height; ++m) result.at[m][n] = finish(sums[m], n);
    }
    return result;
  }

  /// The next layer, under ReLU.
  template <int Next>
  __device__ __forceinline__ RegisterLayer<Height, Next> next(const Halves*& matrix, int depth) const {
    return times<Next>(matrix, depth, [](const WarpTile<float>& sums, int /*n*/) { return rectified(sums); });
  }
};

/// The power of two that brings the greatest derivative by an output near 16, well inside the range of halves.
__device__ __forceinline__ float gradient_scale(const float* max_d_output) {
  int exponent = 0;
  frexpf(*max_d_output, &exponent);
  return ldexpf(1, ::min(4 - exponent, 126));
}

}  // namespace diffdvr::cuda
