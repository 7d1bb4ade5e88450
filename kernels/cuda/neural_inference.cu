// The usual model, a grid and then ReLU layers, in one kernel from points to outputs. Each lane encodes a point, and
// the warp's 32 points then stay in its registers through all layers.
#include <algorithm>

#include "kernels/cuda/neural.hpp"
#include "kernels/cuda/register_layer.cuh"
#include "kernels/neural/activation.hpp"

namespace diffdvr::cuda {
namespace {

constexpr int tile = NetworkLayout::tile, row_length = NetworkLayout::row_length;

__device__ __forceinline__ __half2 as_halves(unsigned bits) { return *reinterpret_cast<__half2*>(&bits); }

/// As `encode_grid`, but in halves.
__device__ __forceinline__ __half2 encode_level(const GridLevel& level, const unsigned* table,
                                                const float (&point)[3]) {
  constexpr float shift = 0x1.8p23F;  // adding it leaves the floor in the low bits
  __half2 far_share[3];
  std::uint32_t parts[3][2], rows[8];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const float place = fmaf(point[axis], level.scale, 0.5F), shifted = __fadd_rd(place, shift);
    const std::uint32_t factor = axis == 0 ? 1 : level.factors[axis];
    far_share[axis] = __float2half2_rn(place - (shifted - shift));
    parts[axis][0] = (__float_as_uint(shifted) - __float_as_uint(shift)) * factor;
    parts[axis][1] = parts[axis][0] + factor;
  }
  if (level.is_hashed) {
#pragma unroll
    for (int i = 0; i < 8; ++i)
      rows[i] = (parts[0][i & 1] ^ parts[1][i >> 1 & 1] ^ parts[2][i >> 2]) & (level.rows - 1);
  } else {
#pragma unroll
    for (int i = 0; i < 8; ++i) rows[i] = parts[0][i & 1] + parts[1][i >> 1 & 1] + parts[2][i >> 2];
    if (rows[7] >= level.rows || rows[0] > rows[7]) {
#pragma unroll
      for (int i = 0; i < 8; ++i) rows[i] = remainder_of(rows[i], level.rows);
    }
  }
  const unsigned* first = table + level.first_weight / 2;
  __half2 values[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) values[i] = as_halves(__ldg(first + rows[i]));
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
    for (int i = 0; i < 4 >> axis; ++i)
      values[i] = __hfma2(far_share[axis], __hsub2(values[2 * i + 1], values[2 * i]), values[2 * i]);
  }
  return values[0];
}

template <int Width>
__global__ void __launch_bounds__(batch_alignment, 5) inference_kernel(const __grid_constant__ FusedLaunch launch) {
  __shared__ __align__(16) __half features[batch_alignment * row_length];
  const std::int64_t own = std::int64_t{blockIdx.x} * batch_alignment + threadIdx.x;
  const float point[3] = {launch.points.at(0, own), launch.points.at(1, own), launch.points.at(2, own)};
#pragma unroll
  for (int first = 0; first < FusedLaunch::max_levels; first += 4) {
    Halves four = {};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (first + i < launch.level_count)
        reinterpret_cast<__half2*>(four.at)[i] = encode_level(launch.levels[first + i], launch.table, point);
    }
    *reinterpret_cast<Halves*>(features + threadIdx.x * row_length + 2 * first) = four;
  }
  __syncwarp();
  RegisterLayer<2, 2> inputs;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int row = static_cast<int>(threadIdx.x) - own_lane() + i / 2 * tile;
    inputs.at[i / 2][i % 2] = Halves::load<false>(features + row * row_length + i % 2 * tile, row_length);
  }

  const Mlp& mlp = launch.mlp;
  const Halves* matrix = static_cast<const Halves*>(launch.tiles) + own_lane();
  RegisterLayer<2, Width> hidden = inputs.next<Width>(matrix, mlp.inputs / tile);
  for (int layer = 1; layer < mlp.hidden_layers; ++layer) hidden = hidden.template next<Width>(matrix, Width);
  WarpTile<float> sums[2] = {};
  hidden.multiply(matrix, Width, sums);
  const float firsts[8] = {sums[0].at[0], sums[0].at[1], sums[0].at[2], sums[0].at[3],
                           sums[1].at[0], sums[1].at[1], sums[1].at[2], sums[1].at[3]};
  activate_each(mlp.output_activation, firsts, [&](int i, const Activated<float>& y) {
    if (const int output = Halves::column(i % 4); output < mlp.outputs)
      launch.outputs.at(output, own - own_lane() + i / 4 * tile + Halves::row(i % 4)) = y.value;
  });
}

}  // namespace

bool FusedLaunch::serves(const Architecture& architecture) {
  if (!architecture.network || architecture.parts.size() != 1) return false;
  const EncodingPart& grid = architecture.parts[0];
  const auto is_usual = [](const GridLevel& level) { return level.factors[0] == 1 && level.scale < 0x1p18F; };
  return grid.kind == EncodingPart::Kind::grid && grid.first_input == 0 && grid.inputs == 3 && grid.count == 2 &&
         grid.levels <= max_levels && grid.interpolation == Interpolation::linear &&
         std::all_of(architecture.levels.begin(), architecture.levels.end(), is_usual) &&
         fits_in_registers(*architecture.network);
}

void infer(const FusedLaunch& launch, cudaStream_t stream) {
  const int neurons = launch.mlp.neurons;
  const auto kernel = neurons == 16 ? inference_kernel<1> : neurons == 32 ? inference_kernel<2> : inference_kernel<4>;
  kernel<<<launch.points.length / batch_alignment, batch_alignment, 0, stream>>>(launch);
}

}  // namespace diffdvr::cuda
